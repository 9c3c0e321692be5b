"""What `greedy` believes that jokers do: a rough table of the simple ones. It values any other at nothing."""

import re
from collections.abc import Callable
from typing import NamedTuple

from shared_scoring.transcript.schema import Card, State


class Effect(NamedTuple):
    chips: float = 0
    mult: float = 0
    times: float = 1


NOTHING = Effect()
EDITIONS = {"FOIL": Effect(chips=50), "HOLO": Effect(mult=10), "POLYCHROME": Effect(times=1.5)}
ENHANCEMENTS = {
    "BONUS": Effect(chips=30),
    "MULT": Effect(mult=4),
    "GLASS": Effect(times=2),
    "STONE": Effect(chips=50),
    "LUCKY": Effect(mult=4),
}

# For each scoring card whose rank or suit is listed. No rank shares its letter with a suit.
PER_CARD = {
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
PER_HAND = {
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
INCOME = {"j_golden": 4, "j_rocket": 4, "j_cloud_9": 4, "j_to_the_moon": 3, "j_mail": 3, "j_business": 2}


def steady_effect(joker: Card, state: State) -> Effect:
    """What it adds whatever is played."""
    if joker.key in _FROM_STATE:
        return _FROM_STATE[joker.key](state)
    effect = _STEADY.get(joker.key, NOTHING)
    figure = _FIRST_NUMBER if joker.key in _FADING else _PRESENT_VALUE
    if joker.key in _FADING + _GROWING and (shown := figure.search(joker.effect or "")):
        now = float(shown[1])
        present = Effect(chips=now) if effect.chips else Effect(mult=now) if effect.mult else Effect(times=now)
        return present if joker.key in _FADING else max(present, effect)
    return effect


def multiplies(joker: Card) -> bool:
    """Such a joker does most when it comes last."""
    effect = PER_HAND[joker.key][1] if joker.key in PER_HAND else _STEADY.get(joker.key, NOTHING)
    return effect.times > 1 or joker.edition == "POLYCHROME"
