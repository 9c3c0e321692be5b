"""Lovely is version.dll up to 0.9.0 and winmm.dll from 0.10.0, and the game must load exactly one."""

import json
from pathlib import Path

import pytest

from runner.faults import GameFault
from runner.games.spawn.install import find_install
from runner.games.spawn.launch import launch_command
from runner.games.spec import GameSpec
from runner.setup.record import digest
from tests.runner.games.spawn.fake_install import write
from tests.runner.setup.downloads import zipped

pytestmark = pytest.mark.parametrize("system", ["linux", "windows"])


def dlls(fake):
    return {path.name: path.read_text() for path in fake.folder.glob("*.dll")}


def override(fake):
    return launch_command(fake.machine, find_install(fake.machine), GameSpec()).variables.get("WINEDLLOVERRIDES")


@pytest.mark.parametrize(("name", "configured"), [("winmm.dll", ""), ("WinMM.dll", ""), ("winmm.dll", "version.dll")])
def test_the_users_newer_lovely_is_used_and_launched(fake, setup, system, name, configured):
    write(fake.folder / name, "theirs")
    write(fake.mods / "lovely/log/latest.log", "INFO - Lovely 0.10.0")
    write(Path("balatro.config.json"), json.dumps({"lovelyPath": configured and str(fake.folder / configured)}))
    setup("install")
    assert "0.10.0" in setup("check", "lovely")
    assert override(fake) == ("winmm=n,b" if system == "linux" else None)
    setup("uninstall")
    assert dlls(fake) == {name: "theirs"}


def test_a_second_injector_from_an_earlier_release_is_refused_until_it_is_uninstalled(fake, setup):
    write(fake.folder / "winmm.dll", "theirs")
    write(fake.lovely, "ours")
    entry = {"part": "lovely", "version": "0.9.0", "sha256": "0" * 64, "root": str(fake.folder), "folders": []}
    entries = [entry | {"files": {"version.dll": digest(b"ours")}}]
    write(fake.record, json.dumps({"format": 1, "entries": entries, "folders": []}))
    for command in ("check", "install"):
        assert "runner setup uninstall lovely" in setup(command, "lovely", status=1)
    with pytest.raises(GameFault, match=r"version\.dll and .*winmm\.dll"):
        override(fake)
    setup("uninstall", "lovely")
    assert dlls(fake) == {"winmm.dll": "theirs"}
    setup("check", "lovely")


def test_ours_is_not_put_back_beside_the_one_that_replaced_it(fake, setup):
    setup("install", "lovely")
    fake.lovely.unlink()
    write(fake.folder / "winmm.dll", "theirs")
    for command in ("install", "check", "uninstall"):
        setup(command, "lovely")
        assert dlls(fake) == {"winmm.dll": "theirs"}


def test_another_release_takes_the_place_of_ours_under_its_own_name(fake, setup, site, monkeypatch):
    setup("install", "lovely")
    site.pages["/newer.zip"] = archive = zipped({"winmm.dll": "newer"})
    monkeypatch.setenv("SETUP_LOVELY_URL", f"{site.url}/newer.zip")
    monkeypatch.setenv("SETUP_LOVELY_SHA256", digest(archive))
    assert "winmm.dll" in setup("install", "lovely")
    assert dlls(fake) == {"winmm.dll": "newer"}
    setup("check", "lovely")
    setup("uninstall")
    assert dlls(fake) == {}
