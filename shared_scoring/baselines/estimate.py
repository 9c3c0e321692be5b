"""Roughly what a play would score, and so what a row of jokers is worth to `greedy`.

Its tables hold the simple jokers. It values any other at nothing.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from shared_scoring.baselines.plays import PossiblePlay, play_of
from shared_scoring.catalog.cards import HANDS, RANK_CHIPS
from shared_scoring.transcript.schema import Card, State

_LAST_ANTE_TO_SAVE = 4


class Effect(NamedTuple):
    """What a card or joker adds to the chips and the multiplier, and what it multiplies by."""

    chips: float = 0
    mult: float = 0
    times: float = 1


_NOTHING = Effect()
_EDITIONS = {"FOIL": Effect(chips=50), "HOLO": Effect(mult=10), "POLYCHROME": Effect(times=1.5)}
_ENHANCEMENTS = {
    "BONUS": Effect(chips=30),
    "MULT": Effect(mult=4),
    "GLASS": Effect(times=2),
    "STONE": Effect(chips=50),
    "LUCKY": Effect(mult=4),
}

# For each scoring card whose rank or suit is listed. No rank shares its letter with a suit.
_PER_CARD = {
    "j_greedy_joker": ("D", Effect(mult=3)),
    "j_lusty_joker": ("H", Effect(mult=3)),
    "j_wrathful_joker": ("S", Effect(mult=3)),
    "j_gluttenous_joker": ("C", Effect(mult=3)),
    "j_arrowhead": ("S", Effect(chips=50)),
    "j_onyx_agate": ("C", Effect(mult=7)),
    "j_bloodstone": ("H", Effect(times=1.25)),
    "j_fibonacci": ("A2358", Effect(mult=8)),
    "j_scary_face": ("JQK", Effect(chips=30)),
    "j_smiley": ("JQK", Effect(mult=5)),
    "j_photograph": ("JQK", Effect(times=1.35)),
    "j_even_steven": ("2468T", Effect(mult=4)),
    "j_odd_todd": ("A3579", Effect(chips=31)),
    "j_scholar": ("A", Effect(20, 4)),
    "j_walkie_talkie": ("T4", Effect(10, 4)),
    "j_triboulet": ("QK", Effect(times=2)),
}

# When the play contains that poker hand.
_PER_HAND = {
    "j_jolly": ("Pair", Effect(mult=8)),
    "j_zany": ("Three of a Kind", Effect(mult=12)),
    "j_mad": ("Two Pair", Effect(mult=10)),
    "j_crazy": ("Straight", Effect(mult=12)),
    "j_droll": ("Flush", Effect(mult=10)),
    "j_sly": ("Pair", Effect(chips=50)),
    "j_wily": ("Three of a Kind", Effect(chips=100)),
    "j_clever": ("Two Pair", Effect(chips=80)),
    "j_devious": ("Straight", Effect(chips=100)),
    "j_crafty": ("Flush", Effect(chips=80)),
    "j_duo": ("Pair", Effect(times=2)),
    "j_trio": ("Three of a Kind", Effect(times=3)),
    "j_family": ("Four of a Kind", Effect(times=4)),
    "j_order": ("Straight", Effect(times=3)),
    "j_tribe": ("Flush", Effect(times=2)),
}

# On an average hand. Where the card shows its present value, that replaces the figure here.
_STEADY = {
    "j_joker": Effect(mult=4),
    "j_misprint": Effect(mult=11),
    "j_gros_michel": Effect(mult=15),
    "j_popcorn": Effect(mult=20),
    "j_raised_fist": Effect(mult=8),
    "j_mystic_summit": Effect(mult=7),
    "j_supernova": Effect(mult=9),
    "j_shoot_the_moon": Effect(mult=3),
    "j_swashbuckler": Effect(mult=8),
    "j_trousers": Effect(mult=4),
    "j_fortune_teller": Effect(mult=3),
    "j_flash": Effect(mult=2),
    "j_banner": Effect(chips=45),
    "j_ice_cream": Effect(chips=100),
    "j_blue_joker": Effect(chips=70),
    "j_stuntman": Effect(chips=150),
    "j_hiker": Effect(chips=30),
    "j_castle": Effect(chips=30),
    "j_hanging_chad": Effect(chips=25, mult=2),
    "j_cavendish": Effect(times=3),
    "j_ramen": Effect(times=1.6),
    "j_card_sharp": Effect(times=1.7),
    "j_constellation": Effect(times=1.4),
    "j_acrobat": Effect(times=1.5),
    "j_blackboard": Effect(times=1.3),
    "j_loyalty_card": Effect(times=1.3),
    "j_ancient": Effect(times=1.8),
    "j_baseball": Effect(times=1.4),
    "j_selzer": Effect(times=1.3),
    "j_sock_and_buskin": Effect(times=1.2),
    "j_smeared": Effect(times=1.3),
    "j_blueprint": Effect(times=1.7),
    "j_brainstorm": Effect(times=1.6),
    "j_yorick": Effect(times=2),
}
_FADING = ("j_popcorn", "j_ice_cream")
_GROWING = ("j_trousers", "j_fortune_teller", "j_flash", "j_castle", "j_constellation", "j_yorick")
_FROM_STATE: dict[str, Callable[[State], Effect]] = {
    "j_abstract": lambda state: Effect(mult=3 * max(3, len(state.jokers))),
    "j_bull": lambda state: Effect(chips=2 * max(0, state.money)),
    "j_bootstraps": lambda state: Effect(mult=2 * (max(0, state.money) // 5)),
}
_PRESENT_VALUE = re.compile(r"(?:now|currently)\W*x?([0-9]+(?:\.[0-9]+)?)", re.IGNORECASE)
_FIRST_NUMBER = re.compile(r"([0-9]+)")

# Dollars a round.
_INCOME = {"j_golden": 4, "j_rocket": 4, "j_cloud_9": 4, "j_to_the_moon": 3, "j_mail": 3, "j_business": 2}


def _steady_effect(joker: Card, state: State) -> Effect:
    """Return what a joker adds whatever is played."""
    if joker.key in _FROM_STATE:
        return _FROM_STATE[joker.key](state)
    effect = _STEADY.get(joker.key, _NOTHING)
    figure = _FIRST_NUMBER if joker.key in _FADING else _PRESENT_VALUE
    if joker.key in _FADING + _GROWING and (shown := figure.search(joker.effect or "")):
        now = float(shown[1])
        present = Effect(chips=now) if effect.chips else Effect(mult=now) if effect.mult else Effect(times=now)
        return present if joker.key in _FADING else max(present, effect)
    return effect


def multiplies(joker: Card) -> bool:
    """Return whether a joker multiplies, and so does most when it comes last."""
    effect = _PER_HAND[joker.key][1] if joker.key in _PER_HAND else _STEADY.get(joker.key, _NOTHING)
    return effect.times > 1 or joker.edition == "POLYCHROME"


def plain_card(key: str, index: int = 0) -> Card:
    """Return the unmodified playing card with a key such as `S_A`."""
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
    """Scores plays roughly, with one row of jokers and the present hand levels."""

    def __init__(self, state: State, jokers: Sequence[Card]) -> None:
        working = [joker for joker in jokers if not joker.debuff]
        self._levels = {hand.name: (hand.chips, hand.mult) for hand in state.poker_hands}
        self._per_card = [_PER_CARD[joker.key] for joker in working if joker.key in _PER_CARD]
        self._row = [
            (
                *_PER_HAND.get(joker.key, (None, _steady_effect(joker, state))),
                _EDITIONS.get(joker.edition or "", _NOTHING),
            )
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
                        _ENHANCEMENTS.get(card.enhancement or "", _NOTHING),
                        _EDITIONS.get(card.edition or "", _NOTHING),
                    )
                if card.rank and card.suit:
                    effects += [effect for which, effect in self._per_card if card.rank in which or card.suit in which]
        for hand, effect, edition in self._row:
            effects += effect if hand is None or hand in play.contains else _NOTHING, edition
        for effect in effects:
            chips += effect.chips
            mult = (mult + effect.mult) * effect.times
        return chips * mult


def worth(state: State, jokers: Sequence[Card]) -> float:
    """Return a typical hand's score with those jokers, raised by what they earn while there is time to spend it."""
    estimate = Estimate(state, sorted(jokers, key=multiplies))
    income = sum(_INCOME.get(joker.key, 0) for joker in jokers if not joker.debuff)
    rent = 3 * sum(bool(joker.rental) for joker in jokers)
    return sum(map(estimate.score, _TYPICAL)) * 1.06 ** (income * (state.ante <= _LAST_ANTE_TO_SAVE) - rent)
