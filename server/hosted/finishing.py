"""From a hosted game's rows to its run, and back to a reply. This work is slow, so it stays off the event loop."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from server.hosted.sitting import MoveRow, unpacked
from server.judging.intake import judge_dealt
from server.store.records import Admitted
from server.store.transcripts import unpack
from shared_scoring.referee.journal import Began
from shared_scoring.referee.record import Ending, GameRecord
from shared_scoring.transcript.codec import parse_transcript
from shared_scoring.transcript.schema import State
from shared_scoring.transcript.truncation import fitted


class PastMove(NamedTuple):
    """A recorded move, and what became of it."""

    tool: str
    args: Any
    ts: int
    illegal: str | None
    state: State


def run_of(began: Began, rows: Sequence[bytes], seed: str, ending: Ending, now_ms: int) -> Admitted:
    """Its transcript holds the states that the player was really given."""
    revealed = replace(began, config=replace(began.config, seed=seed))
    record = GameRecord(revealed, (entry for row in rows for entry in unpacked(row, MoveRow)))
    return judge_dealt(fitted(record.transcript(ending, now_ms, os="hosted"))[1])


def move_in_row(row: bytes) -> PastMove:
    decided, moved = unpacked(row, MoveRow)
    assert moved.state
    return PastMove(decided.decision.tool, decided.decision.args, decided.ts, moved.illegal, moved.state)


def move_in_transcript(packed: bytes, index: int) -> tuple[PastMove, bool]:
    """Also whether this move ended the game."""
    transcript = parse_transcript(unpack(packed))
    move, after = transcript.moves[index], list(transcript.states())[index + 1]
    ended_it = index == len(transcript.moves) - 1 and not transcript.abandoned
    return PastMove(move.tool, move.args, int(move.ts or 0), move.illegal, after), ended_it
