"""The companion mod under LuaJIT, with the variables that the launcher really gives it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from runner.games.spawn.install import find_install
from runner.games.spawn.launch import launch_command
from runner.games.spec import GameSpec
from runner.setup.parts import COMPANION
from runner.setup.payloads import COMPANION_FOLDER

MANIFEST = json.loads((COMPANION_FOLDER / "anteproof.json").read_text())
ITEMS = "bl_boss j_locked profile{} tag_rare"
OURS = {"ANTEPROOF_PROFILE_SLOT": "2", "ANTEPROOF_AUTO_UNLOCK": "1"}
WIN = 'show_overlay("ROUND_EVAL", true); print(dismissed, opened())'


@pytest.fixture
def play():
    if not (luajit := shutil.which("luajit")):
        pytest.skip("no LuaJIT: install it, so that `luajit` is on PATH")

    def run(script, variables=OURS, profile=2):
        files = (Path(__file__).with_name("game.lua"), COMPANION_FOLDER / MANIFEST["main_file"])
        command = [luajit, *files, str(profile), script]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return " ".join(done.stdout.split())

    return run


def test_the_manifest_has_what_steamodded_needs():
    assert {"id", "name", "author", "description", "prefix", "priority", "dependencies"} <= MANIFEST.keys()
    assert MANIFEST["version"] == COMPANION.version
    assert sorted(path.name for path in COMPANION_FOLDER.iterdir()) == sorted(COMPANION.needs)


@pytest.mark.parametrize(
    ("slot", "unlock", "opened"),
    [(2, True, ITEMS.format(2)), (3, True, ITEMS.format(3)), (2, False, ""), (0, True, "")],
)
def test_every_spawned_game_gets_past_the_victory_screen(play, fake, slot, unlock, opened):
    fake.lovely.touch()
    spec = GameSpec(profile_slot=slot, auto_unlock=unlock)
    variables = launch_command(fake.machine, find_install(fake.machine), spec).variables
    assert play(WIN, variables, profile=slot or 1) == f"1 {opened}".strip()


@pytest.mark.parametrize(
    ("variables", "profile"),
    [({}, 2), (OURS, 1), (OURS, 3), (OURS | {"ANTEPROOF_PROFILE_SLOT": "1"}, 1), ({"ANTEPROOF_AUTO_UNLOCK": "1"}, 2)],
)
def test_ordinary_play_and_other_slots_are_untouched(play, variables, profile):
    assert play(f"G:init_item_prototypes(); G:start_run({{}}); {WIN}", variables, profile) == "0"


def test_reloaded_items_are_unlocked_again_but_only_on_our_slot(play):
    switch = "G.SETTINGS.profile = {}; G:init_item_prototypes(); print(opened())"
    assert play(switch.format(2), profile=1) == ITEMS.format(2)
    assert play(switch.format(1)) == "profile2"


def test_an_item_locked_by_a_later_mod_is_open_before_the_run_is_dealt(play):
    script = 'G.P_TAGS.tag_rare = {}; G:start_run({seed = "S"}); print(G.GAME.seed, G.GAME.dealt_from)'
    assert play(script) == f"S {ITEMS.format(2)}"


@pytest.mark.parametrize("screen", ['"ROUND_EVAL", false', '"SHOP", true', '"GAME_OVER", true'])
def test_other_overlays_stay(play, screen):
    assert play(f"show_overlay({screen}); print(dismissed)") == "0"


def test_the_games_own_functions_still_work(play):
    assert play("love.update(2); print(frames, G:init_item_prototypes())") == "3 first nil third"


def test_beside_another_mod_that_does_the_same(play):
    assert play(f"dofile(arg[1]); {WIN}") == f"1 {ITEMS.format(2)}"


@pytest.mark.parametrize(("variables", "starts"), [(OURS, "true"), ({"ANTEPROOF_ENDLESS": "1"}, "true"), ({}, "false")])
def test_a_run_starts_despite_steamoddeds_new_run_screen(play, variables, starts):
    assert play("print((pcall(balatrobot_start)))", variables) == starts
