"""What a client holds open: its game and the run on it. Apart from the client, so that a dropped one is closed too."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from runner.client.run import LEFT, Run
from runner.games.link import GameLink
from runner.games.opening import open_games
from runner.games.seats import GameSource
from runner.games.spec import GameSpec
from runner.play.loop import Ending
from runner.players.llm.values import Scrub


class Place:
    def __init__(self, spec: GameSpec, scrub: Scrub) -> None:
        self._spec, self._scrub = spec, scrub
        self._games: GameSource | None = None
        self._for_the_games, self._for_the_run = ExitStack(), ExitStack()
        self.run: Run | None = None

    @contextmanager
    def taken(self) -> Iterator[tuple[GameLink, ExitStack]]:
        """Leave the last run, and seat a new one. The stack is closed when that one ends."""
        self._end(LEFT)
        self.run = None
        self._games = self._games or self._for_the_games.enter_context(open_games(self._spec))
        with self.playing():
            yield self._for_the_run.enter_context(self._games.seat(0)), self._for_the_run

    @contextmanager
    def playing(self) -> Iterator[None]:
        """After any failure the game's state is unknown, so the run is paused and the seat is told of it."""
        try:
            yield
        except BaseException as error:
            with self._for_the_run:
                if self.run:
                    self.run.end(Ending("error", self._scrub(str(error) or type(error).__name__), finished=False))
                raise
        if self.run and (ending := self.run.due_ending()):
            self._end(ending)

    def close(self) -> None:
        with self._for_the_games:
            self._games = None
            self._end(LEFT)

    def _end(self, ending: Ending) -> None:
        with self._for_the_run:
            if self.run and not self.run.ending:
                self.run.end(ending)
