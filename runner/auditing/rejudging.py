"""Verifying one published transcript. This is the slow part of an audit, so workers do it."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from shared_scoring.leaderboard.duplicates import Trail, trail_of
from shared_scoring.leaderboard.snapshot import FileHash, SnapshotVerdict
from shared_scoring.system.releases import Release
from shared_scoring.text.secrets import HIDDEN
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript, printable
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verdict import Refusal
from shared_scoring.verify import verify

# What a board leaves in the place of private text.
_MASKS = HIDDEN.encode(), "\N{HORIZONTAL ELLIPSIS}".encode()
_HOME = b"~"


class Rejudged(NamedTuple):
    file: FileHash
    verdict: SnapshotVerdict | str  # or why it has none
    model: str = ""
    handle: str | None = None
    trail: Trail | None = None
    redacted: bool = False  # perhaps; two games that differed only in private text then have one hash
    masked: frozenset[str] = frozenset()  # the fields that redaction may have changed; never the score or the track


def rejudge(body: bytes, releases: Sequence[Release]) -> Rejudged:
    """The board judged the transcript as it was sent, and published it redacted."""
    file = FileHash(sha256=hashlib.sha256(body).hexdigest(), size=len(body))
    try:
        transcript = decode_transcript(body)
    except MalformedTranscript as error:
        return Rejudged(file, f"its transcript is {error}")
    verdict = verify(transcript, releases)
    if isinstance(verdict, Refusal):
        return Rejudged(file, f"its transcript is refused: {verdict.message}")
    return Rejudged(
        file,
        SnapshotVerdict.of(verdict),
        printable(transcript.model.name).strip() or verdict.model_id,
        printable(transcript.submitter) if transcript.submitter else None,
        trail_of(transcript, verdict.outcome),
        _holds(body, *_MASKS, _HOME),
        frozenset(_masked_fields(transcript)),
    )


def _masked_fields(transcript: Transcript) -> Iterator[str]:
    """A board hides a home folder in the names of its rows just as in a transcript, but not a model's own host."""
    model = transcript.model
    if _holds(msgspec.json.encode((model, transcript.submitter)), *_MASKS):
        yield from ("model", "handle", "modelId", "effort")
    setup = model.prompt_hash, model.settings, model.asked_settings, transcript.code_hash
    if _holds(msgspec.json.encode(setup), *_MASKS, _HOME):
        yield from ("setupId", "setup")
    if _holds(transcript.config.seed.encode(), *_MASKS, _HOME):  # Such a seed is never a ranked one.
        yield from ("seed", "evidence", "heldBack", "flags", "repeats")


def _holds(text: bytes, *masks: bytes) -> bool:
    return any(mask in text for mask in masks)
