"""What a client holds open: its table and the game on it. It outlives a dropped client, so as to close them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from runner.board.hosted import OPEN_GAME, HostedGames
from runner.games.link import GameLink
from runner.games.opening import SeatSource, open_games
from runner.games.spec import GameSpec
from runner.players.llm.values import Scrub
from runner.session.hosted_seat import DealerClient
from runner.session.recorded_game import RecordedGame, failure
from runner.session.session import Diverged
from shared_scoring.referee.record import Ending
from shared_scoring.text.formatting import counted

LEFT = Ending("cap", "its player left it unfinished", finished=False)

_log = logging.getLogger("runner")


class Resources:
    def __init__(self, spec: GameSpec, scrub: Scrub, hosted: HostedGames | None = None) -> None:
        self._spec, self._scrub, self._hosted = spec, scrub, hosted
        self._games: SeatSource | None = None
        self._for_the_client, self._for_the_game = ExitStack(), ExitStack()
        self.game: RecordedGame | None = None
        self.ending: Ending | None = None
        self.path: Path | None = None
        self.notices: list[str] = []

    def copy(self) -> "Resources":
        """For a practice game. The copy holds no file and no claim on a slot."""
        twin = Resources(self._spec, self._scrub)
        twin.game, twin.ending = self.game and self.game.copy(), self.ending
        return twin

    def begin(self, open_game: Callable[[GameLink | DealerClient, ExitStack], RecordedGame]) -> None:
        """Leave the last game, and seat a new one. The stack is closed when that one ends."""
        self._end(LEFT)
        self.game = self.ending = self.path = None
        self._games = self._games or self._hosted or self._for_the_client.enter_context(open_games(self._spec))
        try:
            with self.playing():
                self.game = open_game(self._for_the_game.enter_context(self._games.seat(0)), self._for_the_game)
                self.game.resume()
                if self._hosted and (moves := len(self.game.record.moves)):
                    self.tell(f"Resuming the hosted game that was left open, after {counted(moves, 'move')}.")
                if self.game.record.pending_decision and not (self._hosted and self.game.due_ending()):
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
            self.finish(ending)

    def finish(self, ending: Ending) -> None:
        """A hosted game needs its board to end, and is paused if that fails."""
        self._end(ending)
        if self.ending and self.ending.fault:
            raise self.ending.fault

    def tell(self, notice: str) -> None:
        self.notices.append(notice)
        _log.warning("%s", notice)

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
            if played.ending.abandoned:
                self.tell(
                    f"The hosted game {'was ' if played.ending.abandoned == 'resigned' else ''}{played.ending.reason}."
                )
            elif played.url and not played.ending.finished:
                self.tell(f"The hosted game stays open, and start_run will resume it. {OPEN_GAME}")
