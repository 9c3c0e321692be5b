"""A run on its way from a source to the export."""

from dataclasses import dataclass
from typing import Any

from shared_scoring.runhash import ID_DIGITS, row_of
from shared_scoring.transcript import Transcript
from shared_scoring.verdict import Accepted

Line = dict[str, Any]


@dataclass(frozen=True)
class Found:
    place: str  # for messages
    transcript: Transcript


@dataclass(frozen=True)
class Problem:
    """A run that was asked for and cannot be used."""

    place: str
    cause: str


def about(transcript: Transcript, run: Accepted) -> Line:
    """What every line says of its run. The verdict's names for the model are from before it was scrubbed."""
    model_id, effort = row_of(transcript)
    return {
        "id": run.run_hash[:ID_DIGITS],
        "model": model_id,
        "effort": effort,
        "game": run.track.game,
        "deck": run.track.deck,
        "stake": run.track.stake,
        "target_ante": run.track.target_ante,
        "seed": run.seed,
        "score": run.score,
        "outcome": run.outcome,
        "evidence": run.evidence,
    }
