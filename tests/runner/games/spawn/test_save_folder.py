import shutil
import subprocess
import sys

import pytest

from runner.faults import GameFault
from runner.games.spawn.launch import Launch, stop_launch
from runner.games.spawn.leases import Lease
from runner.games.spawn.profile import MARKER, prepare_slot
from tests.runner.games.spawn.fake_install import PROFILE, SETTINGS, FakeInstall, deflated, inflated, write


@pytest.fixture
def install(tmp_path):
    return FakeInstall(tmp_path)


def contents(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}


def test_the_slot_is_an_unlocked_copy_of_the_first_without_its_run(install):
    first = contents(install.saves / "1")
    for _ in range(2):
        prepare_slot(install.saves, 3, unlock=True)
    assert set(contents(install.saves / "3")) == {MARKER, "profile.jkr", "meta.jkr"}
    assert inflated(install.saves / "3/profile.jkr") == PROFILE.replace("{", '{["all_unlocked"]=true,', 1)
    assert contents(install.saves / "1") == first


def test_unlocking_can_be_turned_off(install):
    prepare_slot(install.saves, 2, unlock=False)
    assert inflated(install.saves / "2/profile.jkr") == PROFILE


def test_an_unmarked_slot_is_left_alone(install):
    before = contents(write(install.saves / "2/profile.jkr", deflated(PROFILE)).parent)
    with pytest.raises(GameFault, match="Set `evalProfileSlot` to 3"):
        prepare_slot(install.saves, 2, unlock=True)
    assert contents(install.saves / "2") == before


def test_evalatros_slot_is_used_as_it_is(install):
    write(install.saves / "2/.evalatro-profile")
    profile = write(install.saves / "2/profile.jkr", deflated('return {["all_unlocked"]=false,["name"]="E",}'))
    prepare_slot(install.saves, 2, unlock=True)
    assert inflated(profile) == 'return {["all_unlocked"]=true,["name"]="E",}'


@pytest.mark.parametrize("slot", [1, 4, -1])
def test_only_slots_2_and_3_can_be_dedicated(install, slot):
    with pytest.raises(GameFault, match="must be 2 or 3"):
        prepare_slot(install.saves, slot, unlock=True)


def test_no_first_profile(install):
    shutil.rmtree(install.saves / "1")
    with pytest.raises(GameFault, match="Launch the game once"):
        prepare_slot(install.saves, 2, unlock=True)
    assert not (install.saves / "2").exists()


def test_damaged_settings_are_named_and_kept(install):
    write(install.settings, b"\xff not deflated")
    lease = Lease(install.saves, 1)
    with pytest.raises(GameFault, match=r"settings\.jkr is damaged"):
        lease.acquire(2, unlock=True)
    lease.release()
    assert install.settings.read_bytes() == b"\xff not deflated"


def test_slot_0_keeps_the_users_profile_and_still_restores_the_settings(install):
    lease = Lease(install.saves, 1)
    lease.acquire(0, unlock=True)
    assert install.is_restored()
    write(install.settings, deflated("return {}"))
    lease.release()
    assert install.is_restored()
    assert not (install.saves / "2").exists()


def test_an_old_backup_does_not_undo_what_the_user_has_set_since(install):
    write(install.saves / "anteproof/settings-backup-for-slot-2.jkr", deflated('return {["profile"]=3,}'))
    lease = Lease(install.saves, 1)
    lease.acquire(2, unlock=True)
    lease.release()
    assert inflated(install.settings) == SETTINGS


def test_a_process_that_has_inherited_a_recorded_id_is_spared():
    command = [sys.executable, "-S", "-c", "input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as stranger:
        stop_launch(Launch("token", "no such program", stranger.pid, created=1.0), 1)
        stranger.communicate(b"\n")
    assert stranger.returncode == 0
