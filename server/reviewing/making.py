"""From a stored transcript to what is stored of its review. This work is slow, so it stays off the event loop."""

import traceback
from typing import NamedTuple

import msgspec

from server.reviewing.summary import summary_of
from server.store.reviews import Settled
from server.store.transcripts import pack, unpack
from shared_scoring.review import NotReviewed, review
from shared_scoring.transcript.codec import parse_transcript


class Made(NamedTuple):
    settled: Settled
    fault: str | None = None  # for the log


def make(packed: bytes) -> Made:
    try:
        result = review(parse_transcript(unpack(packed)))
        if isinstance(result, NotReviewed):
            return Made(Settled("unreviewable"))
        summary = msgspec.json.encode(summary_of(result)).decode()
        return Made(Settled(body=pack(msgspec.json.encode(result)), summary=summary))
    except Exception as error:  # Its message may quote the transcript, so only its kind and place are told.
        return Made(Settled("crashed"), f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}")
