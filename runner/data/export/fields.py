"""The fields that transitions and chat examples share. None is ever null, for the reason that `loadable` gives."""

from msgspec.structs import asdict

from runner.data.export.loadable import DECIMALS, Line
from shared_scoring.leaderboard.setups import identity_of
from shared_scoring.transcript.cost import known_cost
from shared_scoring.transcript.run_hash import ID_DIGITS
from shared_scoring.transcript.schema import Model, Move, Served, Transcript
from shared_scoring.verdict import Accepted


def provider_fields(move: Move, model: Model) -> Line:
    """Return what the provider said of a move's answer. A figure that it left out is 0, and named in `unreported`."""
    served = {f"served_{name}": text or "" for name, text in asdict(move.served or Served()).items()}
    usage = {
        "tokens_in": move.tokens_in,
        "tokens_out": move.tokens_out,
        "tokens_cached": move.tokens_cached,
        "tokens_reasoning": move.tokens_reasoning,
        "cost_usd": known_cost(move.cost_usd, model),
    }
    return {
        **served,
        **{name: figure or 0 for name, figure in usage.items()},
        "cost_usd": round(float(move.cost_usd or 0), DECIMALS),
        "unreported": " ".join(name for name, figure in usage.items() if figure is None),
    }


def run_fields(transcript: Transcript, run: Accepted) -> Line:
    """Return what every line says of its run.

    The model's name is the transcript's, because the verdict's is from before it was scrubbed.
    """
    model_id, effort, setup = identity_of(transcript.model, transcript.code_hash)
    return {
        "id": run.run_hash[:ID_DIGITS],
        "model": model_id,
        "effort": effort,
        "setup": setup.id,
        "setup_label": setup.label,
        "game": run.track.game,
        "deck": run.track.deck,
        "stake": run.track.stake,
        "target_ante": run.track.target_ante,
        "seed": run.seed,
        "score": float(run.score),
        "outcome": run.outcome,
        "evidence": run.evidence,
    }
