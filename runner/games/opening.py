"""Opens the games on this machine that the user's settings ask for."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from runner.faults import GameFault
from runner.games.connection import NotListening
from runner.games.link import GameLink
from runner.games.pace import DEFAULT_PACE, Pace
from runner.games.practice import PracticeLink
from runner.games.remote import RemoteLink
from runner.games.spec import GameSpec

_LAST_PORT = 65_535


class Games(Protocol):
    """The games that a command has open on this machine, one for each job."""

    def seat(self, job: int) -> AbstractContextManager[GameLink]:
        """Lend a link for one game. Jobs count from 0, and each has one link at a time."""


class _PracticeGames:
    @contextmanager
    def seat(self, job: int) -> Iterator[GameLink]:
        yield PracticeLink()


class _AttachedGames:
    def __init__(self, ports: range, pace: Pace) -> None:
        self._ports, self._pace = ports, pace

    @contextmanager
    def seat(self, job: int) -> Iterator[GameLink]:
        port = self._ports[job]
        try:
            link = RemoteLink(port, self._pace)
        except NotListening:
            raise GameFault(
                f"No game is listening on port {port}. Start Balatro with the balatrobot mod on that port, "
                "or use `--game practice`, which needs no game."
            ) from None
        yield link


@contextmanager
def open_games(spec: GameSpec, jobs: int = 1, pace: Pace = DEFAULT_PACE) -> Iterator[Games]:
    """Open a game for each job. Leaving stops every game that was spawned, even one whose seat is still taken."""
    if spec.mode == "practice":
        yield _PracticeGames()
        return
    if spec.mode == "hosted":
        raise GameFault(
            "A hosted game is dealt by a board, not by a game on this machine. Give --game spawn or attach."
        )
    ports = range(spec.port, spec.port + jobs)
    if spec.port < 1 or ports.stop - 1 > _LAST_PORT:
        raise GameFault(f"Game ports run from 1 to {_LAST_PORT}, so {jobs} job(s) cannot start at port {spec.port}.")
    if spec.mode == "attach":
        yield _AttachedGames(ports, pace)
        return
    from runner.games.spawn.games import spawned_games  # only this mode pays for importing psutil and filelock

    with spawned_games(spec, ports, pace) as games:
        yield games


@contextmanager
def open_game(spec: GameSpec, pace: Pace = DEFAULT_PACE) -> Iterator[GameLink]:
    """Open one game, and lend a link to it."""
    with open_games(spec, 1, pace) as games, games.seat(0) as link:
        yield link
