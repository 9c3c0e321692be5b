"""Before release 0.6.0, and in Evalatro, a game that stopped on an error recorded the provider's own words."""

import re

from msgspec.structs import replace

from shared_scoring.transcript.schema import Transcript

_FIRST_WITHOUT = (0, 6)
_RELEASE = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})")
_STATUS = re.compile(r"\b(?:HTTP|error|status) ([45][0-9]{2})\b", re.IGNORECASE)


def without_raw_error(transcript: Transcript) -> Transcript:
    """Those words may name an account or a key that is no longer set, so only an HTTP status is kept of them."""
    record, release = transcript.run_record, _RELEASE.match(transcript.eval_version)
    if (
        record.outcome != "error"
        or not record.error
        or (release and tuple(map(int, release.groups())) >= _FIRST_WITHOUT)
    ):
        return transcript
    status = _STATUS.search(record.error)
    error = f"HTTP {status[1]}" if status else "an error, whose text is left out"
    return replace(transcript, run_record=replace(record, error=error))
