"""Verifying one published transcript. This is the slow part of an audit, so workers do it."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from shared_scoring.codec import MalformedTranscript, decode_transcript, printable
from shared_scoring.private_text import HIDDEN
from shared_scoring.releases import Release
from shared_scoring.repeats import Trail, trail_of
from shared_scoring.snapshot import FileHash, SnapshotVerdict
from shared_scoring.verdict import Refusal
from shared_scoring.verify import verify

# What a board leaves in the place of private text.
_MASKS = tuple(mask.encode() for mask in (HIDDEN, "\N{HORIZONTAL ELLIPSIS}", "~"))
_FROM_NAMES = frozenset({"model", "handle", "modelId", "effort", "setupId", "setup"})
_FROM_SEED = frozenset({"seed", "evidence", "heldBack", "flags", "repeats"})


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
    masked: frozenset[str] = frozenset()
    if _is_masked(msgspec.json.encode((transcript.model, transcript.code_hash, transcript.submitter))):
        masked |= _FROM_NAMES
    if _is_masked(verdict.seed.encode()):
        masked |= _FROM_SEED
    return Rejudged(
        file,
        SnapshotVerdict.of(verdict),
        printable(transcript.model.name).strip() or verdict.model_id,
        printable(transcript.submitter) if transcript.submitter else None,
        trail_of(transcript, verdict.outcome),
        _is_masked(body),
        masked,
    )


def _is_masked(text: bytes) -> bool:
    return any(mask in text for mask in _MASKS)
