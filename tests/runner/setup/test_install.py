import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

from runner.settings import load_sources
from runner.setup.install import setup_lock
from runner.setup.parts import SetupOptions
from tests.runner.games.spawn.fake_install import write, write_mod
from tests.runner.setup.downloads import BALATROBOT, STEAMODDED, balatrobot, serving, steamodded, zipped

every_system = pytest.mark.parametrize("system", ["linux", "macos", "windows"])
PARTS = ("lovely", "steamodded", "balatrobot", "companion")


@every_system
def test_install_twice_and_uninstall(fake, setup, site, tmp_path):
    before = fake.tree()
    setup("install")
    installed = fake.tree()
    assert before.items() <= installed.items()
    added = {path for path in installed.keys() - before.keys() if path.is_file()}
    assert added == {
        fake.lovely,
        fake.record,
        *(fake.mods / "smods" / name for name in steamodded()),
        *(fake.mods / "balatrobot" / name for name in balatrobot()),
        *(fake.mods / "anteproof" / name for name in ("anteproof.json", "anteproof.lua")),
    }
    assert json.loads(fake.record.read_text())["format"] == 1
    setup("check", "game", "profile", *PARTS)

    times = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert "Nothing was changed" in setup("install")
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == times
    assert len(site.requests) == 3

    setup("uninstall")
    assert fake.tree() == before
    assert "Nothing was changed" in setup("uninstall")


@pytest.mark.parametrize("system", ["macos"])
@pytest.mark.parametrize(
    ("machine", "kernel", "build"),
    [("arm64", "", "arm"), ("x86_64", "RELEASE_X86_64", "intel"), ("x86_64", "RELEASE_ARM64_T6000", "arm")],
)
def test_a_mac_gets_the_build_for_its_processor(fake, setup, monkeypatch, machine, kernel, build):
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr("platform.version", lambda: kernel)
    setup("install", "lovely")
    assert fake.lovely.read_text() == build


@every_system
@pytest.mark.parametrize(
    ("missing", "message"), [("Balatro", "none of Steam's libraries"), ("1", "Launch Balatro once")]
)
def test_without_the_game_or_its_first_profile_nothing_happens(fake, setup, site, missing, message):
    shutil.rmtree(fake.folder if missing == "Balatro" else fake.saves / "1")
    before = fake.tree()
    assert message in setup("install", status=1)
    assert (fake.tree(), site.requests) == (before, [])


def test_a_dry_run_downloads_and_changes_nothing(fake, setup, site):
    before = fake.tree()
    assert f"would install 1.5.2 from {site.url}{BALATROBOT}" in setup("install", "--dry-run")
    assert (fake.tree(), site.requests) == (before, [])
    setup("install")
    installed = fake.tree()
    assert "would remove 3 files" in setup("uninstall", "--dry-run")
    assert fake.tree() == installed


def test_single_parts_come_and_go_in_any_order(fake, setup):
    before = fake.tree()
    setup("install", "companion")
    setup("install", "Balatrobot")
    setup("uninstall", "companion")
    assert ([path.name for path in fake.mods.iterdir()], fake.lovely.exists()) == (["balatrobot"], False)
    setup("uninstall", "balatrobot")
    assert fake.tree() == before


@every_system
def test_a_game_outside_steam(fake, setup, tmp_path):
    elsewhere = fake.folder.rename(tmp_path / "My Games")
    assert "not at `--game-path`" in setup("install", "--game-path", tmp_path / "nowhere", status=1)
    assert "set `balatroPath`" in setup("install", "--game-path", elsewhere)
    assert (elsewhere / fake.lovely.name).is_file()


def test_a_library_that_has_moved_is_followed(fake, setup):
    setup("install")
    shutil.copytree(fake.library / "steamapps", fake.steam / "steamapps", dirs_exist_ok=True)
    shutil.rmtree(fake.library)
    setup("uninstall")
    assert [path for path in fake.steam.rglob("*") if path.suffix in (".dll", ".lua")] == []


@pytest.mark.parametrize("spelling", ["{}", "Z:{}"])
def test_lovelys_own_variable_moves_the_mods(fake, setup, monkeypatch, tmp_path, spelling):
    monkeypatch.setenv("LOVELY_MOD_DIR", spelling.format(tmp_path / "other/mods"))
    setup("install", "companion")
    assert (tmp_path / "other/mods/anteproof/anteproof.lua").is_file()
    monkeypatch.delenv("LOVELY_MOD_DIR")
    setup("uninstall")
    assert not (tmp_path / "other").exists()


def test_a_configured_digest_is_checked(fake, setup, site):
    before, right = fake.tree(), hashlib.sha256(site.pages[BALATROBOT]).hexdigest()
    write(Path(".env"), "SETUP_BALATROBOT_SHA256=abc")
    assert ".env, line 1: expected a SHA-256" in setup("install", status=1)
    write(Path(".env"), f"SETUP_BALATROBOT_SHA256={'0' * 64}")
    assert f"has the SHA-256 {right}" in setup("install", status=1)
    assert fake.tree() == before
    write(Path(".env"), f"SETUP_BALATROBOT_SHA256=SHA256:{right.upper()}")
    assert "SHA-256 as configured" in setup("install")
    write(Path(".env"), f"SETUP_BALATROBOT_SHA256={'0' * 64}")
    assert "expected SHA-256" in setup("check", "balatrobot", status=1)


def test_a_redirect_is_followed_without_the_password(fake, setup, site):
    with serving({"/smods?token=hush": (302, b"", {"Location": site.url + STEAMODDED})}) as mirror:
        address = f"{mirror.url}/smods?token=hush".replace("//", "//ann:hush@")
        write(Path("balatro.config.json"), json.dumps({"steamoddedUrl": address}))
        assert "hush" not in setup("install", "steamodded")
    assert "Authorization" in mirror.requests[0].headers
    assert "Authorization" not in site.requests[0].headers
    assert b"hush" not in fake.record.read_bytes()


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ((404, b"", {}), "404 Not Found"),
        ((200, b"PK", {"Content-Length": 99}), "Cannot download balatrobot"),
        ((302, b"", {"Location": BALATROBOT}), "too many times"),
        (b"<html>Sign in</html>", "a web page"),
        (bytes(5_000), "larger than"),
        (zipped({"README.md": ""}), "holds no balatrobot.json"),
        (zipped(balatrobot() | {"../../1/profile.jkr": ""}), "leads outside"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_bad_download_installs_nothing(fake, setup, site, monkeypatch, page, message):
    monkeypatch.setattr("runner.network.MOST_BYTES", 4_000)
    before, site.pages[BALATROBOT] = fake.tree(), page
    assert message in setup("install", status=1)
    assert fake.tree() == before


def break_rename(monkeypatch, number, action):
    renames, rename = iter(range(1, 1_000)), Path.rename
    monkeypatch.setattr(Path, "rename", lambda *paths: action() if next(renames) == number else rename(*paths))


def age_record(fake):
    fake.record.write_text(fake.record.read_text().replace("1.0.0-beta-1221a", "1.0.0-beta-0530b"))


@pytest.mark.parametrize(("error", "status"), [(PermissionError(13, "Denied"), 1), (KeyboardInterrupt(), 130)])
@pytest.mark.parametrize(("upgrading", "number"), [(False, 1), (False, 4), (True, 2), (True, 6)])
def test_a_failure_midway_is_undone(fake, setup, site, monkeypatch, error, status, upgrading, number):
    def fail():
        raise error

    if upgrading:
        setup("install")
        age_record(fake)
        site.pages[STEAMODDED] = zipped(steamodded() | {"src/core.lua": "-- newer"})
    before = fake.tree()
    break_rename(monkeypatch, number, fail)
    setup("install", status=status)
    assert fake.tree() == before
    setup("install")
    setup("check", *PARTS)


@pytest.mark.parametrize("then", ["install", "uninstall"])
@pytest.mark.parametrize(("upgrading", "number"), [(False, 1), (False, 3), (True, 2), (True, 6)])
def test_after_a_kill_either_command_finishes(
    fake, setup, site, monkeypatch, tmp_path_factory, then, upgrading, number
):
    """A copy of the disk in mid-install is what a kill would leave."""
    before, snapshot = fake.tree(), tmp_path_factory.mktemp("kill") / "library"
    if upgrading:
        setup("install")
        age_record(fake)
    site.pages[STEAMODDED] = zipped(steamodded() | {"src/core.lua": "-- newer"})

    def kill():
        shutil.copytree(fake.library, snapshot)
        raise KeyboardInterrupt

    break_rename(monkeypatch, number, kill)
    setup("install", status=130)
    shutil.rmtree(fake.library)
    shutil.copytree(snapshot, fake.library)
    if then == "install":
        setup("install")
        setup("check", *PARTS)
        assert (fake.mods / "smods/src/core.lua").read_text() == "-- newer"
    setup("uninstall")
    assert fake.tree() == before


def test_a_new_pin_replaces_the_old_and_lost_files_come_back(fake, setup, site):
    site.pages[STEAMODDED] = zipped(steamodded() | {"retired/old.lua": ""})
    setup("install")
    age_record(fake)
    (fake.mods / "balatrobot/balatrobot.lua").unlink()
    notes = write(fake.mods / "smods/notes.txt")
    report = setup("check", *PARTS, status=1)
    assert "0530b is installed" in report and "balatrobot.lua is gone" in report
    site.pages[STEAMODDED] = zipped(steamodded())
    setup("install")
    setup("check", *PARTS)
    assert (notes.exists(), (fake.mods / "smods/retired").exists()) == (True, False)


def test_the_users_own_copies_are_used_and_never_touched(fake, setup, site):
    write(fake.lovely, "theirs")
    write_mod(fake.mods / "smods-main", steamodded("1.0.0~BETA-1503a"))
    write_mod(fake.mods / "bot", balatrobot("1.5.1"))
    write_mod(fake.mods / "evalatro_unlock", {"evalatro_unlock.json": "{}", "evalatro_unlock.lua": ""})
    write_mod(fake.mods / "Steamodded", steamodded("0.9.8") | {".lovelyignore": ""})
    before = fake.tree()
    assert setup("install").count("your own copy") == 3
    assert site.requests == []
    assert (fake.mods / "anteproof").is_dir()
    setup("uninstall")
    assert fake.tree() == before


@pytest.mark.parametrize(
    ("mods", "message"),
    [
        ({"Steamodded": steamodded("1.0.0~ALPHA-1304a")}, "too old: it is 1.0.0-alpha-1304a"),
        ({"smods": steamodded("1.0.0~BETA-0827c")}, "must be 1.0.0-beta-1221a or later"),
        ({"balatrobot": balatrobot("1.4.0")}, "too old: it is 1.4.0"),
        ({"balatrobot": {"balatrobot.json": "{}"}}, "lacks balatrobot.lua, src/lua"),
        ({"balatrobot": balatrobot() | {".lovelyignore": ""}}, "is disabled"),
        ({"balatrobot/balatrobot-1.5.2": balatrobot()}, "no working balatrobot"),
        ({"smods": steamodded(), "smods-main": steamodded()}, "together"),
    ],
)
def test_a_copy_that_will_not_do_is_reported_and_left(fake, setup, mods, message):
    for folder, files in mods.items():
        write_mod(fake.mods / folder, files)
    before = fake.tree()
    assert message in setup("install", status=1)
    assert message in setup("check", *PARTS, status=1)
    assert fake.tree() == before


def test_a_file_or_link_in_the_way_is_not_written_over(fake, setup, tmp_path):
    write(fake.mods / "smods", "a file")
    (tmp_path / "checkout").mkdir()
    (fake.mods / "balatrobot").symlink_to(tmp_path / "checkout")
    before = fake.tree()
    for part in ("steamodded", "balatrobot"):
        assert "is in the way" in setup("install", "lovely", part, status=1)
    assert fake.tree() == before


def test_lovelys_version_comes_from_its_log(fake, setup):
    os.utime(write(fake.lovely), (2, 2))
    log = write(fake.mods / "lovely/log/lovely-1.log", "INFO - [♥] Lovely 0.8.0\n")
    assert "0.8.0, your own copy" in setup("check", "lovely")
    write_mod(fake.mods / "smods", steamodded("1.0.0~BETA-1501a"))
    assert "must be 0.9.0 or later" in setup("check", "lovely", status=1)
    os.utime(log, (1, 1))
    assert "version is unknown" in setup("check", "lovely")


def test_what_the_user_added_or_changed_outlives_both_commands(fake, setup, site):
    site.pages[BALATROBOT] = zipped(balatrobot("0.1.0"))  # a manifest that lags behind its tag
    before = fake.tree()
    setup("install")
    names = ("smods/src/notes.txt", "balatrobot/balatrobot.lua", "Cryptid/main.lua")
    theirs = {write(path, "theirs") for path in (fake.lovely, *(fake.mods / name for name in names))}
    assert "Nothing was changed" in setup("install")
    assert setup("uninstall").count("left alone, as you added or changed it") == 3
    assert {path for path in fake.tree().keys() - before.keys() if path.is_file()} == theirs
    assert {path.read_text() for path in theirs} == {"theirs"}
    setup("install", "steamodded")


def test_a_mod_that_the_user_updated_or_linked_is_left_whole(fake, setup, tmp_path):
    setup("install")
    write_mod(fake.mods / "smods", steamodded("1.0.0~BETA-1503a"))
    checkout = (fake.mods / "balatrobot").rename(tmp_path / "checkout")
    (fake.mods / "balatrobot").symlink_to(checkout)
    assert "replaced it with 1.0.0-beta-1503a" in setup("uninstall")
    assert all((fake.mods / "smods" / name).exists() for name in steamodded())
    assert all((checkout / name).exists() for name in balatrobot())


def test_a_linked_mods_folder_is_used(fake, setup, tmp_path):
    (tmp_path / "synced").mkdir()
    fake.mods.symlink_to(tmp_path / "synced")
    before = fake.tree()
    setup("install")
    assert "Nothing was changed" in setup("install")
    setup("uninstall")
    assert fake.tree() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"format": 1', '"format": 2', "has format 2"), ("{", "", "damaged"), ("smods/src", "../1", "leads outside")],
)
def test_a_record_that_cannot_be_trusted_removes_nothing(fake, setup, old, new, message):
    setup("install")
    fake.record.write_text(fake.record.read_text().replace(old, new))
    before = fake.tree()
    assert message in setup("uninstall", status=1)
    assert fake.tree() == before


def test_two_set_ups_do_not_run_at_once(fake, setup):
    with setup_lock(SetupOptions(sources=load_sources()).places()):
        assert "Another `runner setup`" in setup("install", status=1)
