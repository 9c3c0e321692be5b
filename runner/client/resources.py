"""Holds a client's games open, and ends, pauses, copies or pickles the one in play."""

import io
import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from runner.games.opening import open_games
from runner.games.practice import PracticeLink
from runner.games.spec import GameSpec
from runner.players.llm.values import Scrub
from runner.privacy import Scrubber
from runner.session.hosted import OPEN_GAME, HostedBoard
from runner.session.local import Diverged, local_seats
from runner.session.seat import Seat, Seats, SessionConfig, failure
from runner.session.session import Session
from runner.settings import PlaySettings
from shared_scoring.referee.record import Ending
from shared_scoring.text.formatting import counted

LEFT = Ending("cap", "its player left it unfinished", finished=False)

_log = logging.getLogger("runner")


class Resources:
    """A client's seats and the session at one of them. It outlives a dropped client, so as to close them."""

    def __init__(self, spec: GameSpec, scrub: Scrub, hosted: HostedBoard | None = None) -> None:
        self._spec, self._scrub, self._hosted = spec, scrub, hosted
        self._seats: Seats | None = None
        self._for_the_client, self._for_the_game = ExitStack(), ExitStack()
        self.game: Session | None = None
        self.ending: Ending | None = None
        self.path: Path | None = None
        self.notices: list[str] = []

    def copy(self) -> "Resources":
        """Copy a practice game. The copy holds no file and no claim on a slot."""
        clone = Resources(self._spec, self._scrub)
        clone.game, clone.ending = self.game and self.game.copy(), self.ending
        return clone

    def begin(self, configure: Callable[[Seat, ExitStack], SessionConfig]) -> None:
        """Leave the last game, and open the one that `configure` names. The stack is closed when that one ends."""
        self._end(LEFT)
        self.game = self.ending = self.path = None
        self._seats = self._seats or self._open_seats()
        try:
            with self.playing():
                seat = self._for_the_game.enter_context(self._seats(0))
                self.game = Session(seat, configure(seat, self._for_the_game))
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
        """Guard a move: end the game if it is then over, and pause it and tell its seat if the move fails."""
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
        """End the game. A hosted one needs its board for that, and is paused if the board fails."""
        self._end(ending)
        if self.ending and self.ending.fault:
            raise self.ending.fault

    def tell(self, notice: str) -> None:
        """Log a notice, and keep it for `GameClient.take_notices`."""
        self.notices.append(notice)
        _log.warning("%s", notice)

    def close(self) -> None:
        """Leave any game in play, and stop a Balatro that was launched for it."""
        with self._for_the_client:
            self._seats = None
            self._end(LEFT)

    def _open_seats(self) -> Seats:
        if self._hosted:
            return self._hosted.seat
        return local_seats(self._for_the_client.enter_context(open_games(self._spec)))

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


def rules_of(settings: PlaySettings) -> PlaySettings:
    """Return only the settings that decide how a game goes."""
    return PlaySettings(
        deck=settings.deck,
        stake=settings.stake,
        target_ante=settings.target_ante,
        max_decisions=settings.max_decisions,
        max_consecutive_illegal=settings.max_consecutive_illegal,
        runs_dir=Path(),
    )


def dump_game(game: Session) -> bytes:
    """Pickle a copy of a game, without its journal, and without its scrubber and settings, which hold keys."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> str | None:
            return type(value).__name__ if isinstance(value, Scrubber | PlaySettings | PracticeLink) else None

    file = io.BytesIO()
    Pickler(file).dump(game.copy())
    return file.getvalue()


def load_game(data: bytes, scrubber: Scrubber, settings: PlaySettings) -> Session:
    """Restore what `dump_game` made, with this process's scrubber."""
    parts = {type(part).__name__: part for part in (scrubber, settings, PracticeLink())}

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: Any) -> object:
            return parts[name]

    game: Session = Unpickler(io.BytesIO(data)).load()
    return game
