"""Oddities that prove nothing. They are shown with the run and never refuse it."""

from collections.abc import Iterator
from itertools import pairwise

from shared_scoring.text.formatting import counted, move_name
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verdict import Flag, Outcome

FLAGS = {
    "clock_order": "Its timestamps run backwards.",
    "score_mismatch": "The client's score is neither ours nor Evalatro's, so the run is not official.",
    "record_mismatch": "The client's own summary disagrees with its moves. The board goes by the moves.",
    "idle_moves": "Many of its legal moves did nothing.",
    "padding": "Moves that did nothing lift its score by more than a point.",
    "played_on": "It went on after ten illegal moves in a row. It is judged as it stood at the tenth.",
    "past_target": "It went on after passing its target ante.",
    "stale_payout": "A cash-out paid what the previous round was due, as the real game can. The replay followed it.",
    "unsettled_state": "A move was made before the game had settled, so that step was checked only loosely.",
    "unconfirmed_rule": "It breaks a rule that we believe, but that no recording of the real game confirms.",
    "resigned": "It is a hosted game that its player resigned. It counts as far as it got.",
    "expired": "It is a hosted game that was left open until it expired. It counts as far as it got.",
    "repeated_moves": "It is a long game whose effective moves repeat an earlier run's.",
}

# These keep a run off the default board even if it was replayed. Not a hosted one, or a bad game could be hidden so.
HOLDING_FLAGS = frozenset({"padding", "repeated_moves"})
MANY_IDLE_MOVES = 10


def clock_flags(transcript: Transcript) -> Iterator[Flag]:
    """Flag the first timestamp that runs backwards."""
    times = [(index, move.ts) for index, move in enumerate(transcript.moves) if move.ts is not None]
    for (_, earlier), (index, later) in pairwise(times):
        if later < earlier:
            message = f"{move_name(index)} is dated {earlier - later:.14g} ms before the one before it"
            yield Flag("clock_order", index, message)
            return
    started, ended = transcript.client_meta.started_at, transcript.client_meta.ended_at
    if transcript.run_record.duration_ms < 0 or (started is not None and ended is not None and ended < started):
        yield Flag("clock_order", None, "the run ends before it starts")


def abandonment_flags(transcript: Transcript, outcome: Outcome) -> Iterator[Flag]:
    """Flag a hosted game that was resigned or expired while still in play."""
    if transcript.abandoned and outcome == "stuck":
        yield Flag(
            transcript.abandoned, None, f"it ended after {counted(len(transcript.moves), 'move')}, still in play"
        )


def record_flags(transcript: Transcript, outcome: Outcome, illegal: int) -> Iterator[Flag]:
    """Flag each figure of the client's summary that its moves contradict."""
    record = transcript.run_record
    claims = (
        ("outcome", record.outcome, outcome),
        ("actions", record.actions, len(transcript.moves)),
        ("illegalActions", record.illegal_actions, illegal),
    )
    for name, claimed, derived in claims:
        if claimed != derived:
            yield Flag("record_mismatch", None, printable(f"runRecord.{name} is {claimed}; the moves give {derived}"))
