"""How a game starts: one seed, deck and stake throughout, usage figures that can be real, and the opening state."""

from shared_scoring.catalog.decks import DECKS, STAKES, limits
from shared_scoring.checks.findings import Impossible
from shared_scoring.checks.step import Step
from shared_scoring.phases import BLIND_SELECT
from shared_scoring.transcript.facts import show
from shared_scoring.transcript.schema import Config, Move, RunRecord, State, Transcript

# Far above any real figure, and low enough that sums over a whole board stay finite.
_LARGEST_USAGE = 1e15


def check_header(transcript: Transcript) -> None:
    """Check the config, and the client's summary against it."""
    config, record = transcript.config, transcript.run_record
    if config.deck not in DECKS:
        raise Impossible("unknown_item", "config.deck", f"one of {', '.join(DECKS)}", config.deck)
    if config.stake not in STAKES:
        raise Impossible("unknown_item", "config.stake", f"one of {', '.join(STAKES)}", config.stake)
    check_same_game(config, record, "runRecord's")
    check_usage(record)
    for name, count in (("actions", record.actions), ("illegalActions", record.illegal_actions)):
        _check_amount(name, count)
    _check_amount("durationMs", abs(record.duration_ms))  # a negative one is only a clock set back


def check_same_game(config: Config, part: State | RunRecord, whose: str) -> None:
    """Check that a state or summary has the config's seed, deck and stake. A hosted game's states show no seed."""
    seed = "" if config.game == "hosted" and isinstance(part, State) else config.seed
    if part.seed == seed and part.deck == config.deck and part.stake == config.stake:
        return
    for name, expected in (("seed", seed), ("deck", config.deck), ("stake", config.stake)):
        if (seen := getattr(part, name)) != expected:
            raise Impossible("header_mismatch", f"{whose} {name}", expected, seen)


def check_usage(part: Move | RunRecord) -> None:
    """Check that tokens and cost are neither negative nor absurd."""
    if not (
        0 <= (part.tokens_in or 0) <= _LARGEST_USAGE
        and 0 <= (part.tokens_out or 0) <= _LARGEST_USAGE
        and 0 <= (part.cost_usd or 0) <= _LARGEST_USAGE
    ):
        _check_amount("tokensIn", part.tokens_in)
        _check_amount("tokensOut", part.tokens_out)
        _check_amount("costUsd", part.cost_usd)


def _check_amount(name: str, amount: float | None) -> None:
    if amount and not 0 <= amount <= _LARGEST_USAGE:
        raise Impossible("bad_number", name, f"0 to {_LARGEST_USAGE:g}", amount)


def check_opening(step: Step) -> None:
    """Check the first state against the one that its deck and stake begin in.

    Only the Red Deck on White Stake has been recorded, so what another deck or stake changes is unconfirmed.
    """
    state, ledger = step.after, step.ledger
    deck = DECKS[ledger.deck]
    start = limits(ledger.deck, ledger.stake, deck.vouchers)
    red = ledger.deck == "RED"
    for subject, expected, seen, confirmed in (
        ("phase", BLIND_SELECT, state.phase, True),
        ("ante", 1, state.ante, True),
        ("round", 0, state.round, True),
        ("chips", 0, state.chips, True),
        ("hand", show(()), show(state.hand), True),
        ("jokers", show(()), show(state.jokers), True),
        ("highest hand level", 1, max(level.level for level in state.levels), True),
        ("reroll_cost", start.reroll_cost, state.reroll_cost, True),
        ("money", deck.money, state.money, red),
        ("hands_left", start.hands, state.hands_left, red),
        ("discards_left", start.discards, state.discards_left, red and ledger.stake == "WHITE"),
        ("consumables", show(deck.consumables), show(card.key for card in state.consumables), red),
        ("vouchers", show(sorted(deck.vouchers)), show(state.vouchers), red),
    ):
        if seen != expected:
            step.breach(Impossible("bad_opening", f"the opening {subject}", expected, seen), confirmed=confirmed)
