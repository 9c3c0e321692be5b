"""Which Tarot, Planet and Spectral cards `greedy` likes, and what it uses them on."""

from collections import Counter

from runner.players.baselines.plays import value_of
from shared_scoring.catalog.consumables import CONSUMABLES, Situation, unmet_need
from shared_scoring.transcript.schema import Card, State

# About what each is worth in dollars. It never uses one that is not listed.
_LIKING = {
    **{"c_soul": 20, "c_black_hole": 15, "c_jupiter": 10, "c_earth": 5, "c_uranus": 4, "c_saturn": 3},
    **{"c_hermit": 8, "c_temperance": 8, "c_immolate": 8, "c_judgement": 6, "c_high_priestess": 5},
    **{"c_empress": 5, "c_heirophant": 4, "c_magician": 4, "c_justice": 4, "c_lovers": 3, "c_emperor": 3},
    **{"c_world": 5, "c_sun": 4, "c_moon": 4, "c_star": 4, "c_wheel_of_fortune": 2, "c_hanged_man": 3},
    **{"c_deja_vu": 3, "c_talisman": 3, "c_trance": 3, "c_cryptid": 2, "c_chariot": 1, "c_devil": 1},
    **{"c_mercury": 2, "c_venus": 2, "c_mars": 1, "c_pluto": 1, "c_neptune": 1},
    **{"c_planet_x": 1, "c_ceres": 1, "c_eris": 1},
}
_MAKES_SUIT = {"c_world": "S", "c_sun": "H", "c_moon": "C", "c_star": "D"}


def liking(card: Card) -> int:
    return _LIKING.get(card.key, 0)


def joker_room(state: State) -> int:
    return (5 if state.joker_slots is None else state.joker_slots) - len(state.jokers)


def consumable_room(state: State) -> int:
    return (2 if state.consumable_slots is None else state.consumable_slots) - len(state.consumables)


def targets_for(card: Card, state: State, *, from_slot: bool) -> list[int] | None:
    """The cards to use it on, which may be none; or None if it cannot or should not be used now."""
    situation = Situation(
        joker_room=joker_room(state),
        # A Negative card takes its slot with it.
        consumable_room=consumable_room(state) + (from_slot and card.edition != "NEGATIVE"),
        jokers=len(state.jokers),
        plain_jokers=sum(not joker.edition and not joker.hidden for joker in state.jokers),
        cards_in_hand=len(state.hand_cards),
        target_has_edition=False,
        can_repeat=False,
    )
    if not liking(card) or card.debuff or unmet_need(card.key, situation):
        return None
    counts = CONSUMABLES[card.key].targets
    if not counts:
        return []
    if any(held.forced for held in state.hand_cards):
        return None
    chosen = _best_targets(card.key, state)[: counts[-1]]
    return sorted(target.index for target in chosen) if len(chosen) in counts else None


def _best_targets(key: str, state: State) -> list[Card]:
    """It builds toward flushes in the suit that the deck has most of."""
    suits = Counter(entry[0] for entry in (state.deck_cards or "").split())
    cards = sorted((card for card in state.hand_cards if value_of(card)), key=value_of, reverse=True)
    if suit := _MAKES_SUIT.get(key):
        others = sorted((card for card in cards if card.suit != suit), key=lambda card: suits[card.suit or ""])
        return others if suits[suit] >= max(suits.values(), default=0) else []
    plain = [card for card in cards if not card.enhancement and not card.seal]
    plain.sort(key=lambda card: -suits[card.suit or ""])
    return plain[::-1] if key in ("c_hanged_man", "c_lovers", "c_chariot", "c_devil") else plain
