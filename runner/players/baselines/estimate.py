"""Roughly what a play would score, and so what a row of jokers is worth."""

from collections.abc import Sequence

from runner.players.baselines.joker_effects import (
    EDITIONS,
    ENHANCEMENTS,
    INCOME,
    NOTHING,
    PER_CARD,
    PER_HAND,
    Effect,
    multiplies,
    steady_effect,
)
from runner.players.baselines.plays import PossiblePlay, play_of
from shared_scoring.catalog.cards import HANDS, RANK_CHIPS
from shared_scoring.transcript.schema import Card, State

_LAST_ANTE_TO_SAVE = 4


def plain_card(key: str, index: int = 0) -> Card:
    return Card(index=index, key=key, suit=key[0], rank=key[2], sell_cost=0, buy_cost=0)


# The hands that it tends to play, about as often as it plays them.
_TYPICAL = [
    play_of([plain_card(key, index) for index, key in enumerate(hand.split())])
    for hand in (
        "S_A S_J S_9 S_6 S_3",
        "H_K H_T H_8 H_5 H_2",
        "C_Q C_J C_7 C_4 C_3",
        "D_A D_K D_8 D_7 D_4",
        "S_Q H_Q C_Q D_6 S_6",
        "H_T C_T D_5 H_5",
        "C_9 D_9",
    )
]


class Estimate:
    def __init__(self, state: State, jokers: Sequence[Card]) -> None:
        working = [joker for joker in jokers if not joker.debuff]
        self._levels = {hand.name: (hand.chips, hand.mult) for hand in state.poker_hands}
        self._per_card = [PER_CARD[joker.key] for joker in working if joker.key in PER_CARD]
        self._row = [
            (*PER_HAND.get(joker.key, (None, steady_effect(joker, state))), EDITIONS.get(joker.edition or "", NOTHING))
            for joker in working
        ]

    def score(self, play: PossiblePlay) -> float:
        effects: list[Effect] = []
        chips, mult = self._levels.get(play.name) or HANDS[play.name].at_level(1)
        for card in play.scoring:
            if not card.debuff:
                chips += RANK_CHIPS.get(card.rank or "", 0)
                if card.enhancement or card.edition:
                    effects += (
                        ENHANCEMENTS.get(card.enhancement or "", NOTHING),
                        EDITIONS.get(card.edition or "", NOTHING),
                    )
                if card.rank and card.suit:
                    effects += [effect for which, effect in self._per_card if card.rank in which or card.suit in which]
        for hand, effect, edition in self._row:
            effects += effect if hand is None or hand in play.contains else NOTHING, edition
        for effect in effects:
            chips += effect.chips
            mult = (mult + effect.mult) * effect.times
        return chips * mult


def worth(state: State, jokers: Sequence[Card]) -> float:
    """A typical hand's score with those jokers, raised by what they earn while there is time to spend it."""
    estimate = Estimate(state, sorted(jokers, key=multiplies))
    income = sum(INCOME.get(joker.key, 0) for joker in jokers if not joker.debuff)
    rent = 3 * sum(bool(joker.rental) for joker in jokers)
    return sum(map(estimate.score, _TYPICAL)) * 1.06 ** (income * (state.ante <= _LAST_ANTE_TO_SAVE) - rent)
