import os
import signal
import socket
import subprocess
import sys
import threading
from dataclasses import replace

import psutil
import pytest
from click.testing import CliRunner

from runner.cli import main
from runner.faults import GameFault, ProviderFault
from runner.games.opening import open_game, open_games
from runner.games.pace import Pace
from runner.games.spawn.games import spawned_games
from runner.games.spawn.profile import write_field
from runner.games.spec import GameSpec
from shared_scoring.actions import Act
from tests.ports import free_ports
from tests.runner.games.spawn.fake_install import SETTINGS, FakeInstall, eventually, inflated, is_alive

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fake executable is a shell script")

QUICK = Pace(poll=0.02, launch_gap=0.2).without_pauses()

RUNNER = """
import signal, sys, time
from runner.games.opening import open_game
from runner.games.spec import GameSpec
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, signal.default_int_handler)
with open_game(GameSpec(port=int(sys.argv[1]))):
    print("seated", flush=True)
    time.sleep(60)
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return FakeInstall(tmp_path)


@pytest.fixture
def spec():
    return GameSpec(port=free_ports(2))


@pytest.fixture
def runner(install, spec):
    """Another process, seated at a spawned game."""
    command = [sys.executable, "-c", RUNNER, str(spec.port + 1)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert process.stdout.readline() == "seated\n"
            yield process
        finally:
            process.kill()


def left_as_found(install):
    return install.is_restored() and not install.running() and not list(install.saves.glob("anteproof/lease-*"))


@pytest.mark.parametrize("system", ["linux", "macos", "windows"])
def test_plays_on_the_dedicated_slot_without_the_users_keys(tmp_path, spec, system, monkeypatch):
    for name in ("BASE_KEY", "OPENAI_API_KEY", "MY_PROVIDER", "BALATROBOT_TOKEN", "BALATROBOT_HOST"):
        monkeypatch.setenv(name, "planted")
    monkeypatch.setenv("BALATROBOT_HEADLESS", "1")
    install = FakeInstall(tmp_path, system)
    with spawned_games(spec, range(spec.port, spec.port + 1), QUICK, install.machine) as games, games.seat(0) as link:
        assert link.kind == "real"
        assert link.start("ABC", "RED", "WHITE")["state"] == "BLIND_SELECT"
        assert len(install.running()) == 2
    (launch,) = install.launches()
    environment = launch["environment"]
    assert launch["settings"] == SETTINGS.replace('["profile"]=1', '["profile"]=2')
    assert "planted" not in environment.values()
    assert environment["ANTEPROOF_PROFILE_SLOT"] == environment["EVALATRO_PROFILE_SLOT"] == "2"
    for name in ("BALATROBOT_HEADLESS", "BALATROBOT_FAST", "BALATROBOT_NO_SHADERS", "EVALATRO_UNLOCK"):
        assert environment[name] == "1"
    if system == "linux":
        assert launch["arguments"] == ["run", str(install.executable)]
        assert environment["STEAM_COMPAT_DATA_PATH"] == str(install.prefix)
    assert left_as_found(install)


def test_a_game_is_reused_until_it_hangs_faults_or_dies(install, spec):
    install.behave("hang")
    with open_games(spec, 1, replace(QUICK, reply=0.2)) as games:
        with pytest.raises(ProviderFault), games.seat(0):
            raise ProviderFault("not the game's fault")
        with games.seat(0) as link:
            link.start("ABC", "RED", "WHITE")
            assert link.act(Act("select_blind"))["state"] == "SELECTING_HAND"
            assert len(install.launches()) == 1
        assert not install.running()
        with pytest.raises(GameFault), games.seat(0):
            raise GameFault("a resumed game went differently")
        with games.seat(0):
            assert len(install.launches()) == 3
        game = psutil.Process(install.running()[0])
        shell = game.ppid()
        game.kill()
        assert eventually(lambda: not is_alive(shell))
        with games.seat(0) as link:
            assert link.state()["state"] == "MENU"
            assert len(install.running()) == 2
    assert left_as_found(install)


def ports_of(install):
    return [int(launch["environment"]["BALATROBOT_PORT"]) for launch in install.launches()]


def test_benches_get_through_although_a_port_just_used_cannot_be_bound(install, spec, monkeypatch):
    monkeypatch.setattr(
        "runner.games.spawn.games.spawned_games",
        lambda spec, ports, _: spawned_games(replace(spec, startup_wait=20), ports, QUICK),
    )
    install.behave("drop")
    for jobs in (1, 2):
        options = f"--game-port {spec.port} --seeds A,B,C --runs-per-seed 1 --jobs {jobs} --runs-dir runs{jobs}"
        result = CliRunner().invoke(main, f"bench naive --game spawn {options}", env={"SUBMIT": "false"})
        assert result.exit_code == 0, result.output
    ports = ports_of(install)
    assert (len(ports), ports[0], ports.count(spec.port)) == (6, spec.port, 1)
    assert left_as_found(install)


def test_a_game_launches_a_moment_after_any_other_and_on_another_port(install, spec, runner):
    pauses = []
    pace = replace(QUICK, launch_gap=7, sleep=lambda seconds: pauses.append(seconds) or QUICK.sleep(QUICK.poll))
    with open_games(spec, 2, pace) as games, games.seat(0), games.seat(1):
        assert pauses.count(7) == len(set(ports_of(install))) - 1 == 2


def test_a_relaunch_never_opens_the_users_profile_for_evalatros_unlock_mod(install, spec):
    with open_games(spec, 1, QUICK) as games:
        write_field(install.settings, "profile", "1")
        with games.seat(0):
            assert '["profile"]=2' in install.launches()[0]["settings"]


@pytest.mark.parametrize("slot", [0, 2])
@pytest.mark.parametrize("written", [None, 0, 20], ids=["removed", "emptied", "cut short"])
def test_a_launch_gets_whole_settings_although_another_game_left_them_half_written(install, spec, slot, written):
    with open_games(replace(spec, profile_slot=slot), 1, QUICK) as games:
        if written is None:
            install.settings.unlink()
        else:
            os.truncate(install.settings, written)
        with games.seat(0):
            assert install.launches()[0]["settings"] == SETTINGS.replace('["profile"]=1', f'["profile"]={slot or 1}')
    assert left_as_found(install)


def test_leaving_stops_games_whose_seats_are_still_taken(install, spec):
    install.behave("stubborn")
    seated, left, faults = threading.Barrier(3, timeout=30), threading.Event(), []

    def play(job):
        with games.seat(job) as link:
            seated.wait()
            left.wait(30)
            with pytest.raises(GameFault) as caught:
                link.state()
            faults.append(caught.value)

    threads = [threading.Thread(target=play, args=(job,)) for job in range(2)]
    with pytest.raises(KeyboardInterrupt), open_games(spec, 2, replace(QUICK, stop=0.2)) as games:
        for thread in threads:
            thread.start()
        seated.wait()
        raise KeyboardInterrupt
    assert left_as_found(install)
    left.set()
    for thread in threads:
        thread.join()
    assert len(faults) == 2
    assert set(ports_of(install)) == {spec.port, spec.port + 1}
    with pytest.raises(GameFault, match="have been stopped"), games.seat(0):
        pass


@pytest.mark.parametrize(("behaviour", "wait", "message"), [("crash", 60, "status 3"), ("stuck", 0.5, "its menu in")])
def test_a_game_that_never_reaches_its_menu(install, spec, behaviour, wait, message):
    install.behave(behaviour)
    with pytest.raises(GameFault, match=message) as caught, open_game(replace(spec, startup_wait=wait), QUICK):
        pass
    assert str(install.home) not in str(caught.value)
    assert left_as_found(install)


def test_a_program_that_cannot_be_run(install, spec):
    install.program.chmod(0o644)
    with pytest.raises(GameFault, match="Cannot launch Balatro: Permission denied"), open_game(spec, QUICK):
        pass
    assert left_as_found(install)


def test_a_busy_port_launches_nothing(install, spec):
    with (
        socket.create_server(("127.0.0.1", spec.port)),
        pytest.raises(GameFault, match=f"Port {spec.port} is not free"),
        open_game(spec, QUICK),
    ):
        pass
    assert not install.launches()
    assert left_as_found(install)


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_runner_that_is_ended_leaves_nothing_behind(install, runner, name):
    assert not install.is_restored()
    runner.send_signal(getattr(signal, name))
    runner.wait()
    assert eventually(lambda: left_as_found(install)) if name == "SIGKILL" else left_as_found(install)


def test_the_next_start_recovers_when_the_watchdog_died_too(install, spec, runner):
    (watchdog,) = (child for child in psutil.Process(runner.pid).children() if "watchdog" in child.cmdline()[2])
    os.kill(watchdog.pid, signal.SIGKILL)
    runner.kill()
    runner.wait()
    assert install.running()
    with open_games(spec, 1, QUICK):
        assert not install.running()
    assert left_as_found(install)


def test_two_runners_share_one_backup_and_stop_only_their_own_games(install, spec, runner):
    theirs = install.running()
    with pytest.raises(GameFault, match=r"Another runner .* slot 2"), open_games(replace(spec, profile_slot=3)):
        pass
    with open_game(spec, QUICK):
        assert len(install.running()) == 4
    assert install.running() == theirs
    assert '["profile"]=2' in inflated(install.settings)
    with open_games(spec, 1, QUICK):
        runner.terminate()
        runner.wait()
        assert '["profile"]=2' in inflated(install.settings)
    assert left_as_found(install)
