"""Whether a reported cost is known."""

from shared_scoring.text.secrets import is_private_place
from shared_scoring.transcript.schema import Model


def known_cost(cost_usd: float | None, model: Model) -> float | None:
    """Return a run's or a move's cost, or None if it is 0 and the model's host is not local.

    Evalatro's format needs a number, so its clients send 0 wherever a provider named no price.
    """
    return None if cost_usd == 0 and not is_private_place(model.base_url_host) else cost_usd
