"""Reviewing a stored transcript. This work is slow, so it stays off the event loop."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import msgspec
from msgspec import Struct

from server.runs.reviews.store import Settled
from server.runs.transcripts import compress, decompress
from shared_scoring.review import NotReviewed, Review, review
from shared_scoring.review.results import LossCode
from shared_scoring.transcript.codec import parse_transcript

_MOST_CPU_SECONDS = 120  # for one review, after which its process dies


class ReviewedGame(Struct, frozen=True, array_like=True):
    """What an entry's pages need of a review: counts, and moves that show them. It is stored beside the review.

    A change to it needs a new `REVIEW_VERSION`.
    """

    causes: list[tuple[LossCode, int | None]]  # of a loss, each with its move, the leading one first
    judged: int
    mistakes: int
    worst_mistake: int | None
    missed_finishes: int
    missed_finish: int | None
    hands: dict[str, tuple[int, int]]  # the count and a move
    illegal: dict[str, tuple[int, int]]  # likewise


def summary_of(review: Review) -> ReviewedGame:
    """Reduce a review to what is added up across an entry's games."""
    summary, plays = review.summary, review.plays
    mistakes = (play for play in plays if play.mistake)
    worst = max(mistakes, key=lambda play: play.chips_left / max(play.needed, 1), default=None)
    missed = [play.move for play in plays if play.judgement in ("missed_finish", "thrown_game")]
    last_of = {play.hand: play.move for play in plays}
    return ReviewedGame(
        causes=[(cause.code, cause.move) for cause in summary.causes],
        judged=summary.judged,
        mistakes=summary.mistakes,
        worst_mistake=worst.move if worst else None,
        missed_finishes=summary.missed_finishes,
        missed_finish=missed[-1] if missed else None,
        hands={hand: (count, last_of[hand]) for hand, count in summary.hands.items()},
        illegal={each.cause: (each.count, each.move) for each in summary.illegal},
    )


class Made(NamedTuple):
    """What came of reviewing a game."""

    settled: Settled
    fault: str | None = None  # for the log


def make(compressed: bytes) -> Made:
    """Review a stored transcript. A fault of the reviewer is returned, not raised."""
    try:
        with _cpu_limit():
            result = review(parse_transcript(decompress(compressed)))
        if isinstance(result, NotReviewed):
            return Made(Settled("unreviewable"))
        summary = msgspec.json.encode(summary_of(result)).decode()
        return Made(Settled(body=compress(msgspec.json.encode(result)), summary=summary))
    except Exception as error:  # Its message may quote the transcript, so only its kind and place are told.
        return Made(Settled("crashed"), f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}")


@contextmanager
def _cpu_limit() -> Iterator[None]:
    """End a worker process that takes too long. Time on the clock would not do, since it may be starved."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, _MOST_CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
