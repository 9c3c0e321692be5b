"""Gives each job a Balatro process of its own, launched when first needed and kept while it behaves."""

import os
import secrets
import subprocess
import sys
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
from runner.games.spawn.install import Install, Machine, file_errors, find_install, shown
from runner.games.spawn.launch import (
    LAUNCH_VARIABLE,
    Command,
    Launch,
    await_menu,
    launch_command,
    require_free,
    start_detached,
    stop_launch,
    usable_port,
)
from runner.games.spawn.leases import OUR_FOLDER, Lease, has_been_played
from runner.games.spawn.mods import mods_folder, ranking_concerns, read_mods, require_working
from runner.games.spawn.watchdog import watched
from runner.games.spec import GameSpec


@dataclass
class _Running:
    launch: Launch
    process: subprocess.Popen[bytes]
    port: int
    log: Path


class SpawnedGames:
    """The Balatro processes of one runner, by job."""

    def __init__(
        self, install: Install, command: Command, lease: Lease, ports: range, spec: GameSpec, pace: Pace
    ) -> None:
        self._install, self._command, self._lease = install, command, lease
        self._ports, self._spec, self._pace = ports, spec, pace
        self._running: dict[int, _Running] = {}  # by job
        self._launched: set[int] = set()  # the jobs that have had a game
        self._closed = False
        self._lock = threading.Lock()

    @contextmanager
    def seat(self, job: int) -> Iterator[GameLink]:
        """Lend a link to the job's game, launching it if need be. A game that faults is stopped afterwards."""
        reusable = False
        try:
            link = RemoteLink(self._ready(job), self._pace)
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
                self._stop(job)

    def close(self) -> None:
        """Stop every game and restore the user's settings."""
        with self._lock:
            self._closed = True
        with file_errors("restore the game's settings"):
            self._lease.release()
        for game in list(self._running.values()):
            game.process.poll()

    def _ready(self, job: int) -> int:
        """Return the port of the job's game, once it is running and has reached its menu."""
        game = self._running.get(job)
        if game is None or self._closed or game.process.poll() is not None:
            self._stop(job)
            game = self._launch_staggered(job)
            await_menu(game.process, game.port, game.log, self._spec.startup_wait, self._pace)
        return game.port

    def _launch_staggered(self, job: int) -> _Running:
        """Launch a game a moment after any other.

        Each Lovely deletes `Mods/lovely/dump` as it starts, and aborts if another is writing there.
        """
        with file_errors("launch Balatro"), self._lease.launch_lock():
            others = self._lease.launches_of_others()
            if (others or self._running) and not self._closed:
                self._pace.sleep(self._pace.launch_gap)
            with self._lock:
                if self._closed:
                    raise GameFault("The games have been stopped.")
                return self._launch(job, self._port_for(job, others))

    def _port_for(self, job: int, others: list[Launch]) -> int:
        wanted = self._ports[job]
        promised = {launch.port for launch in others} | {game.port for game in self._running.values()}
        if job not in self._launched and wanted not in promised:
            require_free(wanted)  # what listens there may be a Balatro that the user is playing
        return usable_port(wanted, promised | (set(self._ports) - {wanted}))

    def _launch(self, job: int, port: int) -> _Running:
        self._lease.keep_on_slot(self._spec.profile_slot)
        launch = Launch(secrets.token_hex(16), self._install.executable.name, port=port)
        launches = [*(game.launch for game in self._running.values()), launch]
        self._lease.record(launches)  # first, in case this is the moment that the runner is killed
        environment = self._command.environment(port) | {LAUNCH_VARIABLE: launch.token}
        log = self._install.save_folder / OUR_FOLDER / f"game-{port}.log"
        with log.open("wb") as output:
            process = start_detached(self._command.words, self._install.folder, environment, output=output)
        game = self._running[job] = _Running(launch, process, port, log)
        self._launched.add(job)
        launch.pid = process.pid
        with suppress(psutil.Error):
            launch.created = psutil.Process(process.pid).create_time()
        self._lease.record(launches)
        return game

    def _stop(self, job: int) -> None:
        if game := self._running.get(job):
            stop_launch(game.launch, self._pace.stop)
            game.process.poll()
            with self._lock:
                del self._running[job]


@contextmanager
def spawned_games(spec: GameSpec, ports: range, pace: Pace, machine: Machine | None = None) -> Iterator[SpawnedGames]:
    """Prepare the benchmark's profile, yield the games, and restore everything afterwards.

    Nothing is written until the game, its mods and the user's settings have all been found.
    """
    machine = machine or Machine.this()
    with file_errors("look for Balatro"):
        install = find_install(machine, spec.balatro_path, spec.lovely_path)
        if not has_been_played(install.save_folder):
            raise GameFault(
                f"Balatro has no settings in {shown(install.save_folder)}. Launch it once, close it, and try again."
            )
        command = launch_command(machine, install, spec)
        mods = read_mods(mods_folder(install, os.environ.get("LOVELY_MOD_DIR")), install.lovely)
        require_working(mods)
    for concern in ranking_concerns(mods, spec):
        sys.stderr.write(f"{concern.warning}\n")
    lease = Lease(install.save_folder, pace.stop)
    games = SpawnedGames(install, command, lease, ports, spec, pace)
    with watched(lease):
        try:
            with file_errors("prepare the game's profile"):
                lease.acquire(spec.profile_slot, unlock=spec.auto_unlock)
            yield games
        finally:
            games.close()
