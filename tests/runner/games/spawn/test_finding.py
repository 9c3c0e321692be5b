import json
import shutil

import pytest

from runner.faults import GameFault
from runner.games.pace import Pace
from runner.games.spawn.games import spawned_games
from runner.games.spawn.install import find_install, find_proton, libraries
from runner.games.spawn.launch import launch_command
from runner.games.spec import GameSpec
from tests.runner.games.spawn.fake_install import FakeInstall, write


@pytest.mark.parametrize("system", ["linux", "macos", "windows"])
def test_the_game_is_found_in_a_second_library_or_where_it_is_said_to_be(tmp_path, system):
    fake = FakeInstall(tmp_path, system)
    for path in (None, fake.folder, fake.executable, *fake.folder.glob("*.app")):
        found = find_install(fake.machine, path)
        assert (found.executable, found.lovely, found.save_folder) == (fake.executable, fake.lovely, fake.saves)


def test_old_and_damaged_library_lists(tmp_path):
    fake = FakeInstall(tmp_path)
    listing = fake.steam / "steamapps/libraryfolders.vdf"
    write(listing, f'"LibraryFolders"\n{{\n"ContentStatsID" "-12"\n"1" {json.dumps(str(fake.library))}\n}}\n')
    assert [library.folder for library in libraries(fake.machine)] == [fake.steam, fake.library]
    write(listing, '"libraryfolders"\n{\n')
    assert [library.folder for library in libraries(fake.machine)] == [fake.steam]


def test_proton_is_the_one_last_used_or_else_the_newest(tmp_path):
    fake = FakeInstall(tmp_path, "linux")
    newest = write(fake.library / "steamapps/common/Proton 10.0/proton")
    library = find_install(fake.machine).library
    assert find_proton(fake.machine, library) == newest
    write(fake.prefix / "config_info", f"9.0-204\n{fake.program.parent.as_posix()}/files/share/fonts/\n")
    assert find_proton(fake.machine, library) == fake.program


def test_macos_injects_the_lovely_that_is_named(tmp_path):
    fake, lovely = FakeInstall(tmp_path, "macos"), write(tmp_path / "elsewhere.dylib")
    command = launch_command(fake.machine, find_install(fake.machine, None, lovely), GameSpec(profile_slot=0))
    assert command.variables == {"DYLD_INSERT_LIBRARIES": str(lovely), "ANTEPROOF_ENDLESS": "1"}


@pytest.mark.parametrize(
    ("missing", "message"),
    [
        ("steam", "neither was Steam.*--game practice"),
        ("executable", "none of Steam's libraries.*--game practice"),
        ("lovely", "Lovely.*is not in.*runner setup install"),
        ("program", "Proton is in none"),
        ("settings", "Launch it once"),
    ],
)
def test_a_missing_piece_is_named_before_anything_is_written(tmp_path, missing, message):
    fake = FakeInstall(tmp_path, "linux")
    path = getattr(fake, missing)
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    before = set(tmp_path.rglob("*"))
    with pytest.raises(GameFault, match=message), spawned_games(GameSpec(), range(0), Pace(), fake.machine):
        pass
    assert set(tmp_path.rglob("*")) == before


def test_a_wrong_path_is_not_passed_over(tmp_path):
    with pytest.raises(GameFault, match=r"not at `balatroPath`.*--game practice"):
        find_install(FakeInstall(tmp_path).machine, tmp_path / "nowhere")


@pytest.mark.parametrize("spec", [GameSpec(profile_slot=0), GameSpec(auto_unlock=False)])
def test_the_users_profile_and_speed_are_respected(tmp_path, monkeypatch, spec):
    monkeypatch.setenv("EVALATRO_UNLOCK", "1")
    monkeypatch.setenv("BALATROBOT_GAMESPEED", "2")
    fake = FakeInstall(tmp_path)
    environment = launch_command(fake.machine, find_install(fake.machine), spec).environment(1)
    assert not environment.keys() & {"EVALATRO_UNLOCK", "BALATROBOT_FAST"}
