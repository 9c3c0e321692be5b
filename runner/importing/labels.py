"""How an imported transcript says what it is. The board keeps `evalVersion` and shows it with the run."""

from shared_scoring.transcript import Transcript

# No release can have a space in its version, so no list of releases can make such a run official.
IMPORTED = "imported from Evalatro"
IMPORTED_WITH_DERIVED_END = f"{IMPORTED}, final state derived"

UNKNOWN_CODE = f"sha256:{'0' * 64}"


def has_derived_end(transcript: Transcript) -> bool:
    return transcript.eval_version == IMPORTED_WITH_DERIVED_END
