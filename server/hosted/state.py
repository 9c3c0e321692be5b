"""A hosted game without I/O or a clock: its transitions, its state in memory, and its rows."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from server.runs.intake import judge_dealt
from server.runs.records import VerifiedRun
from server.runs.transcripts import decompress
from shared_scoring.game import IllegalMove
from shared_scoring.protocol.hosted import EXPIRY_DAYS, MadeMove, MoveBody
from shared_scoring.referee.engine import hosted_referee
from shared_scoring.referee.faults import Fault
from shared_scoring.referee.journal import Began, Decided, Moved
from shared_scoring.referee.record import Ending, GameLimits, GameRecord
from shared_scoring.referee.referee import Referee
from shared_scoring.replay.compare import differing_fields
from shared_scoring.text.formatting import move_name
from shared_scoring.transcript.codec import parse_transcript
from shared_scoring.transcript.compression import compress
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import State, as_played
from shared_scoring.transcript.truncation import fitted, hosted_decision, weight

T = TypeVar("T")

_ZSTD_LEVEL = 1


class Transition(NamedTuple):
    """Where an event takes an open game."""

    status: Literal["ended", "void"]
    ending: Ending | None = None  # what its run records, if not the game's own ending


# A game is `open` from its deal until the first of these events, and then never changes. An `ended` game has a run,
# which counts; a `void` one has none. Where several events are due at once, the earliest row decides.
TRANSITIONS = {
    "replay_mismatch": Transition("void"),
    "last_move": Transition("ended"),
    "expiry": Transition("ended", Ending("stuck", f"no move was made for {EXPIRY_DAYS} days", abandoned="expired")),
    "resignation": Transition("ended", Ending("stuck", "the player resigned", abandoned="resigned")),
}


def due_transition(**events: bool) -> Transition | None:
    """Return the transition that these events call for, or None if the game stays open."""
    return next((transition for event, transition in TRANSITIONS.items() if events[event]), None)


class MoveRow(NamedTuple):
    """One move as the database holds it."""

    decided: Decided
    moved: Moved  # with its state even after a refusal, so that one row gives a whole reply


class PastMove(NamedTuple):
    """A recorded move, and what became of it."""

    tool: str
    args: Any
    ts: int
    illegal: str | None
    state: State
    ended_the_game: bool = False


class ReplayMismatch(Exception):
    """Today's engine does not give the game that was played. The message is public, and tells nothing of the game."""


class HostedGameState:
    """An open game in memory, which can always be rebuilt from its rows. Its size does not grow with its moves.

    Only its referee knows the seed: `record`, from which replies and events are made, has an empty one.
    """

    def __init__(self, began: Began, referee: Referee) -> None:
        self.record, self.moved_at = GameRecord(began, keep_moves=False), began.ts
        self._referee, self._spent = referee, 0
        self._expect_state()

    @classmethod
    def from_seed(cls, began: Began, seed: str, engine_version: int) -> Self:
        """Deal a stored game again, or raise ReplayMismatch."""
        try:
            return cls(began, hosted_referee(seed, began.config.deck, began.config.stake, engine_version))
        except IllegalMove:
            raise ReplayMismatch(f"the engine no longer deals its game as version {engine_version} did") from None

    @property
    def moves(self) -> int:
        return self.record.move_count

    @property
    def ending(self) -> Ending | None:
        """How its last move ended it, if it did. A game that fills its transcript is `stuck`, so that it counts."""
        ending = self.record.ending(GameLimits())
        return Ending("stuck", ending.reason) if ending and ending.outcome == "cap" else ending

    def move(self, body: MoveBody, now_ms: int) -> MoveRow:
        """Make the next move, legal or not, and return its row."""
        settings, ts = self.record.began.model.settings, max(now_ms, self.moved_at)  # Replicas' clocks differ.
        decision = hosted_decision(body, settings, self._spent)
        decided = Decided(ts=ts, elapsed_ms=ts - self.moved_at, decision=decision, settings=settings)
        illegal = self._referee.attempt(decision)
        row = MoveRow(decided, Moved(elapsed_ms=0, illegal=illegal, state=self._referee.state))
        self._add(row)
        return row

    def catch_up(self, rows: Iterable[bytes]) -> None:
        """Make moves that are already stored, or raise ReplayMismatch."""
        for data in rows:
            decided, moved = row = decode_row(data, MoveRow)
            if not moved.illegal:
                try:
                    self._referee.move(decided.decision.tool, decided.decision.args)
                except (Fault, ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError):
                    raise ReplayMismatch(f"the engine can no longer make its {move_name(self.moves)}") from None
            self._add(row)
            self._expect_state()

    def _add(self, row: MoveRow) -> None:
        for entry in row:
            self.record.add(entry)
        self.moved_at = row.decided.ts
        self._spent += weight(row.decided.decision)

    def _expect_state(self) -> None:
        """Raise ReplayMismatch unless the engine gives the recorded state. New wording makes no other game."""
        seen, now = self.record.state, self._referee.state
        if seen != now and differing_fields(*facts_of([seen, now])):
            raise ReplayMismatch(f"the engine now gives another state before its {move_name(self.moves)}")


def encode_row(value: Began | Moved | MoveRow) -> bytes:
    """Return a game's beginning, a move or a last position as the database holds it."""
    return compress(msgspec.json.encode(value), "zstd", _ZSTD_LEVEL)


def decode_row(data: bytes, kind: type[T]) -> T:
    """Read what `encode_row` wrote."""
    return msgspec.json.decode(decompress(data), type=kind)


def to_run(began: Began, rows: Sequence[bytes], seed: str, ending: Ending, now_ms: int) -> VerifiedRun:
    """Make an ended game's run from the states that its player was really given. Too slow for the event loop."""
    revealed = replace(began, config=replace(began.config, seed=seed))
    record = GameRecord(revealed, (entry for row in rows for entry in decode_row(row, MoveRow)))
    return judge_dealt(fitted(record.transcript(ending, now_ms, os="hosted"))[1])


def move_in_row(row: bytes) -> PastMove:
    """Read a move of an open game."""
    decided, moved = decode_row(row, MoveRow)
    assert moved.state
    return PastMove(decided.decision.tool, decided.decision.args, decided.ts, moved.illegal, moved.state)


def made_moves(rows: Sequence[bytes], first: int) -> list[MadeMove]:
    """Read moves of an open game, from index `first` on, as its player is given them."""
    made = []
    for index, data in enumerate(rows, first):
        row = decode_row(data, MoveRow)
        decided, moved = row.decided, row.moved
        assert moved.state
        made.append(
            MadeMove(
                move=index,
                ts=decided.ts,
                elapsed_ms=decided.elapsed_ms,
                settings=decided.settings,
                illegal=moved.illegal,
                state=as_played(moved.state),
                **asdict(decided.decision),
            )
        )
    return made


def move_in_transcript(compressed: bytes, index: int) -> PastMove:
    """Read a move of an ended game. Too slow for the event loop."""
    transcript = parse_transcript(decompress(compressed))
    move, after = transcript.moves[index], list(transcript.states())[index + 1]
    ended_the_game = index == len(transcript.moves) - 1 and not transcript.abandoned
    return PastMove(move.tool, move.args, int(move.ts or 0), move.illegal, after, ended_the_game)
