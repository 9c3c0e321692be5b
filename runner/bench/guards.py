"""Keeps hosted games from being dealt to a player that does not work, since every dealt game counts in public."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from runner.bench.budget import Budget
from runner.bench.player_config import PlayerConfig
from runner.faults import Fault, GameFault, ProviderFault, RunnerFault
from runner.games.practice import PracticeLink
from runner.session.folder import GameKey
from runner.session.ledger import Payment
from runner.session.local import LocalSeat
from runner.session.seat import SessionConfig
from runner.session.session import Session
from runner.settings import PlaySettings
from shared_scoring.referee.record import Ending, GameRecord
from shared_scoring.text.formatting import counted
from shared_scoring.verdict import Track

SAMPLE_TURNS = 3
GAMES_WITHOUT_A_MOVE = 3

_OVERRIDE = "If the player really is that bad, add --keep-going"


class NotDealt(Exception):
    """A game is passed over, because its player has stopped for a reason that is reported elsewhere."""


def play_samples(player: PlayerConfig, track: Track, budget: Budget, pay: Callable[[Payment], None]) -> None:
    """Ask for the first turns of a practice game that is not kept, and raise a fault unless one gives a legal move."""
    config = SessionConfig(
        key=GameKey(player.key, Track("practice", track.deck, track.stake, track.target_ante), "SAMPLE", 0),
        folder=None,
        settings=PlaySettings(),
        model=player.model,
        build=player.build,
        submitter=None,
        scrubber=player.scrubber,
        warn=lambda warning: None,
    )
    game = Session(LocalSeat(PracticeLink()), config)
    game.resume()

    def reason_to_pause() -> str | None:
        is_done = _has_legal_move(game.record) or len(game.record.moves) == SAMPLE_TURNS
        return "sampled" if is_done else budget.reason_to_stop()

    with closing(player.make_player()) as sampled:
        try:
            game.play_out(sampled, reason_to_pause=reason_to_pause, on_decision=lambda made: pay(Payment.of(made)))
        except ProviderFault as fault:
            pay(Payment(fault.cost_usd or 0))
            raise
    if not _has_legal_move(game.record):
        refusals = "; ".join(dict.fromkeys(move.illegal or "" for move in game.record.moves))
        raise RunnerFault(
            f"no game was dealt: {counted(len(game.record.moves), 'sample turn')} gave no legal move ({refusals}). "
            f"{budget.reason_to_stop() or _OVERRIDE}"
        )


class DealGuard:
    """Admits one player's games, from any thread, for as long as the player makes legal moves.

    A game waits while three others have no legal move yet, so that many jobs lose no more games than one would.
    """

    def __init__(self, *, is_on: bool) -> None:
        self._is_on, self._is_sampled = is_on, False
        self._changed, self._sampling = threading.Condition(), threading.Lock()
        self._unproven: set[GameKey] = set()  # in play, with no legal move so far
        self._lost_in_a_row = 0
        self.is_stopped = False

    @contextmanager
    def admit(self, key: GameKey, budget: Budget, sample: Callable[[], None] | None) -> Iterator[None]:
        """Hold a game's place while it is played. `sample` tries the player, and is given for a game not yet dealt.

        Of the games that are refused, the first raises the fault and the others NotDealt.
        """
        if not self._is_on:
            yield
            return
        try:
            if sample:
                self._sample_once(sample)
            self._wait_for_room(key, budget)
            yield
        except Fault as fault:
            self.is_stopped |= not isinstance(fault, GameFault)
            raise
        finally:
            with self._changed:
                self._unproven.discard(key)
                self._changed.notify_all()

    def watch(self, key: GameKey, record: GameRecord, ending: Ending | None = None) -> None:
        """Take note of how an admitted game stands, and of its ending once it has one."""
        with self._changed:
            if ending and ending.fault and not isinstance(ending.fault, GameFault):
                self.is_stopped = self._is_on
            if key in self._unproven and _has_legal_move(record):
                self._unproven.remove(key)
                self._lost_in_a_row = 0
            elif key in self._unproven and ending and ending.finished and record.moves:
                self._unproven.remove(key)
                self._lost_in_a_row += 1
            self._changed.notify_all()

    def _sample_once(self, sample: Callable[[], None]) -> None:
        with self._sampling:
            if self._is_sampled:
                return
            self._is_sampled = True
            try:
                sample()
            except BaseException:
                self.is_stopped = True  # before the games that wait for the samples go on
                raise

    def _wait_for_room(self, key: GameKey, budget: Budget) -> None:
        with self._changed:
            while self._unproven and len(self._unproven) + self._lost_in_a_row >= GAMES_WITHOUT_A_MOVE:
                self._changed.wait()
            if self.is_stopped:
                raise NotDealt
            if self._lost_in_a_row >= GAMES_WITHOUT_A_MOVE:
                self.is_stopped = True
                raise RunnerFault(f"paused after {self._lost_in_a_row} games in a row with no legal move. {_OVERRIDE}")
            if reason := budget.reason_to_stop():
                self.is_stopped = True
                raise RunnerFault(f"not begun: {reason}")
            self._unproven.add(key)


def _has_legal_move(record: GameRecord) -> bool:
    return any(not move.illegal for move in record.moves)
