"""A hosted game without I/O or a clock: its transitions, its state in memory, and its rows."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple, Self, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from server.runs.intake import judge_dealt
from server.runs.records import VerifiedRun
from server.runs.transcripts import decompress
from shared_scoring.protocol.hosted import EXPIRY_DAYS, MadeMove, MoveBody
from shared_scoring.referee.engine import hosted_referee
from shared_scoring.referee.journal import Began, Decided, Moved
from shared_scoring.referee.record import Ending, GameLimits, GameRecord
from shared_scoring.referee.referee import Referee
from shared_scoring.referee.turn import Decision
from shared_scoring.replay.compare import differing_fields
from shared_scoring.score import did_nothing
from shared_scoring.text.formatting import move_name
from shared_scoring.transcript.codec import parse_transcript
from shared_scoring.transcript.compression import compress
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import Move, State, as_played
from shared_scoring.transcript.truncation import (
    GAME_ALLOWANCE,
    fitted,
    hosted_decision,
    move_digest,
    respelled_move,
    weight,
)

T = TypeVar("T")

LIFE_MS = EXPIRY_DAYS * 24 * 3_600_000
REPLIES_A_PIECE = 16

_ZSTD_LEVEL = 1


class Transition(NamedTuple):
    """Where an event takes an open game."""

    status: Literal["ended", "void"]
    ending: Ending | None = None  # what its run records, if not the game's own ending


# A game is `open` from its deal until the first of these events, and then never changes. An `ended` game has a run,
# which counts; a `void` one has none. Where several events are due at once, the earliest row decides.
TRANSITIONS = {
    "engine_failure": Transition("void"),
    "last_move": Transition("ended"),
    "expiry": Transition("ended", Ending("stuck", f"no move was made for {EXPIRY_DAYS} days", abandoned="expired")),
    "resignation": Transition("ended", Ending("stuck", "the player resigned", abandoned="resigned")),
}


def due_transition(**events: bool) -> Transition | None:
    """Return the transition that these events call for, or None if the game stays open."""
    return next((transition for event, transition in TRANSITIONS.items() if events[event]), None)


class _Answered(Moved, frozen=True, kw_only=True, tag="moved"):
    expires_at: int | None = None  # as the reply gave it; until 0.7.0 every move restarted the time


class MoveRow(NamedTuple):
    """One move as the database holds it."""

    decided: Decided
    moved: _Answered  # with its state even after a refusal, so that one row gives a whole reply


class PastMove(NamedTuple):
    """A recorded move, and what became of it."""

    digest: bytes
    expires_at: int
    illegal: str | None
    state: State
    ended_the_game: bool = False


class EngineFailure(Exception):
    """The engine crashed, or does not give the game that was played.

    The message is public, and tells nothing of the game. A crash is its `__cause__`, whose own message may.
    """


@contextmanager
def engine_at_work(failure: str) -> Iterator[None]:
    """Turn any error of the engine into an EngineFailure. Running out of memory says nothing about the game."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise EngineFailure(failure) from error


class HostedGameState:
    """An open game in memory, which can always be rebuilt from its rows. It keeps none of its moves' texts.

    Only its referee knows the seed: `record`, from which replies and events are made, has an empty one.
    """

    def __init__(self, began: Began, referee: Referee) -> None:
        self.record, self.moved_at = GameRecord(began, keep_moves=False), began.ts
        self.expires_at = began.ts + LIFE_MS
        self._referee, self._spent = referee, 0
        self._expect_state()

    @classmethod
    def from_seed(cls, began: Began, seed: str, engine_version: int) -> Self:
        """Deal a stored game again, or raise EngineFailure."""
        with engine_at_work(f"the engine no longer deals its game as version {engine_version} did"):
            referee = hosted_referee(seed, began.config.deck, began.config.stake, engine_version)
        return cls(began, referee)

    @property
    def moves(self) -> int:
        return self.record.move_count

    @property
    def ending(self) -> Ending | None:
        """How its last move ended it, if it did. A game that fills its transcript is `stuck`, so that it counts."""
        ending = self.record.ending(GameLimits())
        return Ending("stuck", ending.reason) if ending and ending.outcome == "cap" else ending

    def move(self, body: MoveBody, now_ms: int, *, keeps_text: bool = True) -> MoveRow:
        """Make the next move, legal or not, and return its row. After an EngineFailure this state is of no use."""
        settings, ts = self.record.began.model.settings, max(now_ms, self.moved_at)  # Replicas' clocks differ.
        decision = hosted_decision(respelled_move(body), settings, self._spent if keeps_text else GAME_ALLOWANCE)
        decided = Decided(ts=ts, elapsed_ms=ts - self.moved_at, decision=decision, settings=settings)
        with engine_at_work(f"the engine crashed on its {move_name(self.moves)}"):
            illegal = self._referee.attempt(decision)
        moved = _Answered(elapsed_ms=0, illegal=illegal, state=self._referee.state)
        self._add(MoveRow(decided, moved))
        self.expires_at = _expiry_after(self.record.moves[-1], self.expires_at)
        return MoveRow(decided, replace(moved, expires_at=self.expires_at))

    def catch_up(self, rows: Iterable[bytes]) -> None:
        """Make moves that are already stored, or raise EngineFailure."""
        for data in rows:
            decided, moved = row = decode_row(data, MoveRow)
            if not moved.illegal:
                with engine_at_work(f"the engine can no longer make its {move_name(self.moves)}"):
                    self._referee.move(decided.decision.tool, decided.decision.args)
            self._add(row)
            self._expect_state()

    def _add(self, row: MoveRow) -> None:
        self.record.add(replace(row.decided, decision=Decision(tool=row.decided.decision.tool)))
        self.record.add(row.moved)
        self.moved_at = row.decided.ts
        self._spent += weight(row.decided.decision)

    def _expect_state(self) -> None:
        """Raise EngineFailure unless the engine gives the recorded state. New wording makes no other game."""
        seen, now = self.record.state, self._referee.state
        if seen != now and differing_fields(*facts_of([seen, now])):
            raise EngineFailure(f"the engine now gives another state before its {move_name(self.moves)}")


def _expiry_after(move: Move, before: int) -> int:
    """Return when a game expires after this move. One that did nothing must not keep a bad game open for ever."""
    return before if did_nothing(move) else int(move.ts or 0) + LIFE_MS


def encode_row(value: Began | Moved | MoveRow | list[PastMove]) -> bytes:
    """Return a game's beginning, a move, a last position or a piece of its replies as the database holds it."""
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
    digest = move_digest(decided.decision.tool, decided.decision.args)
    return PastMove(digest, moved.expires_at or decided.ts + LIFE_MS, moved.illegal, moved.state)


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


def replies_in_transcript(compressed: bytes) -> list[bytes]:
    """Return what became of each move of an ended game, in pieces that are quick to read. Too slow for the loop."""
    transcript = parse_transcript(decompress(compressed))
    replies, expires_at = [], int(transcript.run_record.ts or 0) + LIFE_MS
    for move, after in zip(transcript.moves, list(transcript.states())[1:], strict=True):
        expires_at = _expiry_after(move, expires_at)
        ended_the_game = move is transcript.moves[-1] and not transcript.abandoned
        replies.append(PastMove(move_digest(move.tool, move.args), expires_at, move.illegal, after, ended_the_game))
    return [encode_row(replies[first : first + REPLIES_A_PIECE]) for first in range(0, len(replies), REPLIES_A_PIECE)]
