"""`check`, `install` and a launch all read the Mods folder as Lovely does."""

import json
import shutil

import pytest

from runner.faults import GameFault
from runner.games.pace import Pace
from runner.games.spawn.games import spawned_games
from runner.games.spec import GameSpec
from runner.setup.record import digest
from shared_scoring.builds import Rules, rules_of_build
from tests.runner.games.spawn.fake_install import write, write_mod
from tests.runner.setup.downloads import balatrobot, steamodded, zipped

REPLAYS, BOSSES, UNKNOWN = "games can be replayed", "changes the bosses", "we do not know"


@pytest.fixture(autouse=True)
def installed(setup):
    setup("install")


@pytest.fixture
def spawn(fake, capsys):
    """Goes as far as the first launch, and gives the warnings."""

    def run(**settings):
        with spawned_games(GameSpec(**settings), range(0), Pace(), fake.machine):
            return capsys.readouterr().err

    return run


def test_our_own_set_up_raises_no_concern(fake, setup, spawn):
    write(fake.mods / "lovely/dump/main.lua")
    write(fake.mods / ".DS_Store")
    (fake.mods / "empty").mkdir()
    report = setup("check", "steamodded", "mods")
    assert REPLAYS in report and "no other mod" in report
    assert spawn() == ""


@pytest.mark.parametrize(
    ("stated", "verdict"),
    [
        ("1.0.0~BETA-1503a-STEAMODDED", REPLAYS),
        ("1.0.0~BETA-1531zeebee-STEAMODDED", REPLAYS),
        ("1.0.0~BETA-1814a-STEAMODDED", REPLAYS),
        ("1.0.0~BETA-1710a-STEAMODDED", UNKNOWN),
        ("1.0.0~BETA-1827b-STEAMODDED", BOSSES),
        ("26.829.0", BOSSES),
        ("26.1102.0", UNKNOWN),
        ("nightly", UNKNOWN),
    ],
)
def test_whether_a_build_can_be_replayed(fake, setup, spawn, stated, verdict):
    write(fake.mods / "smods/version.lua", f'return "{stated}"')
    report = setup("check", "steamodded", status=int(verdict == BOSSES))
    assert verdict in report and ("runner setup verify" in report) == (verdict == UNKNOWN)
    for output in (spawn(), setup("install")):
        assert "Warning" not in output if verdict == REPLAYS else verdict in output


def test_each_known_build_has_its_rules():
    assert [rules_of_build(f"1.0.0-beta-{build}") for build in ("1221a", "1531zeebee", "1620a", "1814a")] == [
        Rules("front", "suit_first", "after_shuffle"),
        Rules("front", "rank_first", "after_shuffle"),
        Rules("suit_and_rank", "rank_first", "after_shuffle"),
        Rules("front", "rank_first", "before_shuffle"),
    ]


@pytest.mark.parametrize(("stated", "release"), [("1.4.1", "1.5.0"), ("1.5.1", "1.5.2")])
def test_balatrobots_manifest_lags_its_release(fake, setup, stated, release):
    setup("uninstall", "balatrobot")
    write_mod(fake.mods / "bot", balatrobot(stated))
    assert f"{release}, your own copy" in setup("check", "balatrobot")


@pytest.mark.parametrize("top", ["", "some-folder/"])
def test_zipped_mods_count(fake, setup, spawn, top):
    write(fake.mods / "loader.zip", zipped(steamodded("1.0.0~BETA-1620a"), top))
    assert "together" in setup("check", "steamodded", status=1)
    with pytest.raises(GameFault, match=r"loader\.zip and .*smods together"):
        spawn()
    setup("uninstall", "steamodded", "balatrobot")
    write(fake.mods / "bot.zip", zipped(balatrobot(), top))
    assert "Nothing was changed" in setup("install")
    assert spawn() == ""


def test_an_older_lovely_loads_no_zip(fake, spawn):
    write(fake.mods / "smods.zip", zipped(steamodded()))
    write(fake.mods / "lovely/log/1.log", "Lovely 0.8.0")
    assert spawn() == ""


@pytest.mark.parametrize("text", [b"smods", b"\xef\xbb\xbfsmods\r\n", b"# off\n\nsmods \n", "smods".encode("utf-16")])
def test_a_blacklisted_mod_is_disabled(fake, setup, spawn, text):
    write(fake.mods / "lovely/blacklist.txt", text)
    for command in ("check", "install"):
        assert "Remove the line `smods`" in setup(command, "steamodded", status=1)
    with pytest.raises(GameFault, match=r"smods is disabled\. Remove the line"):
        spawn()
    setup("uninstall")
    assert not (fake.mods / "smods").exists()


def test_other_mods_are_named_unless_they_are_disabled(fake, setup, spawn):
    for name in ("Cryptid/main.lua", "lone.lua", "Off/main.lua", "Off/.lovelyignore", "evalatro_unlock/main.lua"):
        write(fake.mods / name)
    write(fake.mods / "damaged.zip", "PK")
    write(fake.mods / "listed.zip", zipped(steamodded()))
    write(fake.mods / "lovely/blacklist.txt", "listed.zip\n#Cryptid\ncryptid")
    for output in (setup("check", "steamodded", "mods"), spawn()):
        assert "too: Cryptid, damaged.zip, lone.lua. One that adds content changes the draws" in output


@pytest.mark.parametrize(
    ("gone", "message"),
    [("smods", "Steamodded, and there is none"), ("balatrobot", "there is none"), ("balatrobot/src", "lacks src/lua")],
)
def test_a_game_that_cannot_work_is_not_launched(fake, spawn, gone, message):
    shutil.rmtree(fake.mods / gone)
    before = fake.tree()
    with pytest.raises(GameFault, match=message):
        spawn()
    assert fake.tree() == before


def test_a_profile_that_nothing_unlocks_is_warned_of(fake, spawn):
    assert "turn unlocking off" in spawn(profile_slot=0)
    shutil.rmtree(fake.mods / "anteproof")
    assert "companion mod will not load" in spawn()
    write(fake.mods / "evalatro_unlock/main.lua")
    assert spawn() == ""


def test_the_companion_of_release_0_5_0_is_upgraded(fake, setup, spawn):
    old = {"anteproof/anteproof.json": b'{"version": "1.0.0"}', "anteproof/anteproof.lua": b"-- old"}
    write_mod(fake.mods, old)
    record = json.loads(fake.record.read_text())
    record["entries"][-1] |= {"version": "1.0.0", "files": {name: digest(text) for name, text in old.items()}}
    fake.record.write_text(json.dumps(record))
    assert "1.0.0 is installed" in setup("check", "companion", status=1)
    assert spawn() == ""
    write_mod(fake.mods / "smods", steamodded("26.1102.0"))
    assert "cannot start a run" in spawn()
    setup("install")
    assert "cannot start a run" not in spawn()
    setup("uninstall")
    assert not (fake.mods / "anteproof").exists()
