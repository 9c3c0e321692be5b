"""The state that every run of a deck and stake begins in."""

from shared_scoring.catalog.decks import DECKS, limits
from shared_scoring.checks.findings import Impossible
from shared_scoring.checks.step import Step
from shared_scoring.phases import BLIND_SELECT
from shared_scoring.transcript.facts import show


def check_opening(step: Step) -> None:
    """Only the Red Deck on White Stake has been recorded, so what another deck or stake changes is unconfirmed."""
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
