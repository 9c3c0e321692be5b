"""What a client holds open: its table and the game on it. It outlives a dropped client, so as to close them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from runner.games.link import GameLink
from runner.games.opening import open_games
from runner.games.seats import GameSource
from runner.games.spec import GameSpec
from runner.play.session import Diverged
from runner.players.llm.values import Scrub
from runner.runs.recorded_game import RecordedGame, failure
from shared_scoring.referee.record import Ending

LEFT = Ending("cap", "its player left it unfinished", finished=False)


class Resources:
    def __init__(self, spec: GameSpec, scrub: Scrub) -> None:
        self._spec, self._scrub = spec, scrub
        self._games: GameSource | None = None
        self._for_the_client, self._for_the_game = ExitStack(), ExitStack()
        self.game: RecordedGame | None = None
        self.ending: Ending | None = None
        self.path: Path | None = None

    def begin(self, open_game: Callable[[GameLink, ExitStack], RecordedGame]) -> None:
        """Leave the last game, and seat a new one. The stack is closed when that one ends."""
        self._end(LEFT)
        self.game = self.ending = self.path = None
        self._games = self._games or self._for_the_client.enter_context(open_games(self._spec))
        try:
            with self.playing():
                self.game = open_game(self._for_the_game.enter_context(self._games.seat(0)), self._for_the_game)
                self.game.resume()
                if self.game.record.undone:
                    self.game.move()
        except BaseException:
            self.game = None
            raise

    @contextmanager
    def playing(self) -> Iterator[None]:
        """A failure pauses the game, and the seat is told of it."""
        try:
            yield
        except BaseException as error:
            with self._for_the_game:
                self._keep(failure(error, self._scrub))
                if self.ending and isinstance(error, Diverged):
                    raise Diverged(self.ending.reason) from None
                raise
        if self.game and (ending := self.game.due_ending()):
            self._end(ending)

    def close(self) -> None:
        with self._for_the_client:
            self._games = None
            self._end(LEFT)

    def _end(self, ending: Ending) -> None:
        with self._for_the_game:
            self._keep(ending)

    def _keep(self, ending: Ending) -> None:
        if self.game and not self.ending:
            self.ending = ending  # even if it cannot be written
            played = self.game.end(ending)
            self.ending, self.path = played.ending, played.path
