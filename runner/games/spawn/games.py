"""A game of its own for each job, launched when first needed and kept while it behaves."""

import secrets
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from runner.faults import GameFault
from runner.games.link import GameLink
from runner.games.pace import Pace
from runner.games.remote import RemoteLink
from runner.games.spawn.children import start_apart
from runner.games.spawn.command import Command, launch_command
from runner.games.spawn.files import file_errors, shown
from runner.games.spawn.install import Install, find_install
from runner.games.spawn.leases import OUR_FOLDER, Lease, has_been_played
from runner.games.spawn.processes import LAUNCH_VARIABLE, Launch, stop_launch
from runner.games.spawn.startup import await_menu, require_free
from runner.games.spawn.steam import Machine
from runner.games.spawn.watchdog import watched
from runner.games.spec import GameSpec


@dataclass
class _Running:
    launch: Launch
    process: subprocess.Popen[bytes]


class SpawnedGames:
    def __init__(self, install: Install, command: Command, lease: Lease, ports: range, wait: float, pace: Pace) -> None:
        self._install, self._command, self._lease = install, command, lease
        self._ports, self._wait, self._pace = ports, wait, pace
        self._running: dict[int, _Running] = {}  # by port
        self._closed = False
        self._lock = threading.Lock()

    @contextmanager
    def seat(self, job: int) -> Iterator[GameLink]:
        port, reusable = self._ports[job], False
        try:
            link = RemoteLink(self._ready(port), self._pace)
            try:
                reusable = True
                yield link
            except GameFault:
                reusable = False
                raise
            finally:
                reusable = reusable and not link.needs_restart
        finally:
            if not reusable:
                self._stop(port)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        with file_errors("restore the game's settings"):
            self._lease.give_back()
        for game in list(self._running.values()):
            game.process.poll()

    def _ready(self, port: int) -> int:
        game = self._running.get(port)
        if game is None or self._closed or game.process.poll() is not None:
            self._stop(port)
            log = self._install.save_folder / OUR_FOLDER / f"game-{port}.log"
            await_menu(self._launch(port, log), port, log, self._wait, self._pace)
        return port

    def _launch(self, port: int, log: Path) -> subprocess.Popen[bytes]:
        with self._lock, file_errors("launch Balatro"):
            if self._closed:
                raise GameFault("The games have been stopped.")
            require_free(port)
            launch = Launch(secrets.token_hex(16), self._install.executable.name)
            launches = [*(game.launch for game in self._running.values()), launch]
            self._lease.record(launches)  # first, in case this is the moment that the runner is killed
            environment = self._command.environment(port) | {LAUNCH_VARIABLE: launch.token}
            with log.open("wb") as output:
                process = start_apart(self._command.words, self._install.folder, environment, output=output)
            self._running[port] = _Running(launch, process)
            launch.pid = process.pid
            with suppress(psutil.Error):
                launch.created = psutil.Process(process.pid).create_time()
            self._lease.record(launches)
            return process

    def _stop(self, port: int) -> None:
        if game := self._running.get(port):
            stop_launch(game.launch, self._pace.stop)
            game.process.poll()
            with self._lock:
                del self._running[port]


@contextmanager
def spawned_games(spec: GameSpec, ports: range, pace: Pace, machine: Machine | None = None) -> Iterator[SpawnedGames]:
    """Nothing is written until the game, Lovely and the user's settings have all been found."""
    machine = machine or Machine.this()
    with file_errors("look for Balatro"):
        install = find_install(machine, spec.balatro_path, spec.lovely_path)
        if not has_been_played(install.save_folder):
            raise GameFault(
                f"Balatro has no settings in {shown(install.save_folder)}. Launch it once, close it, and try again."
            )
        command = launch_command(machine, install, spec)
    lease = Lease(install.save_folder, pace.stop)
    games = SpawnedGames(install, command, lease, ports, spec.startup_wait, pace)
    with watched(lease):
        try:
            with file_errors("prepare the game's profile"):
                lease.take(spec.profile_slot, unlock=spec.auto_unlock)
            yield games
        finally:
            games.close()
