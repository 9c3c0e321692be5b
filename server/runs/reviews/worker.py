"""Reviewing a stored transcript. This work is slow, so it stays off the event loop."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from server.runs.reviews.store import Settled
from server.runs.transcripts import compress, decompress
from shared_scoring.review import NotReviewed, review
from shared_scoring.review.diagnosis import summary_of
from shared_scoring.transcript.codec import parse_transcript

_MOST_CPU_SECONDS = 120  # for one review, after which its process dies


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
