"""Blinds, their targets, and the tags that skipping one earns. Both are keyed by name, which is all that a state
shows.
"""

import math
from functools import lru_cache

from msgspec import Struct

from shared_scoring.catalog.decks import DECKS, STAKES

STAGES = ("SMALL", "BIG", "BOSS")
BOSS_STAGE = 2
UPCOMING, SELECT, CURRENT, DEFEATED, SKIPPED = "UPCOMING", "SELECT", "CURRENT", "DEFEATED", "SKIPPED"

# The game's own victory. Every multiple of it has a showdown boss.
FINAL_ANTE = 8
PLAIN_BOSS_MULT = 2

# Where the real game's floats overflow, balatrobot stops answering. Here chips stop growing and targets stop just
# above them, so a run that gets so far simply loses.
MOST_CHIPS = 1e308
_UNREACHABLE_TARGET = 1.5e308


class BlindKind(Struct, frozen=True):
    """A blind. `mult` is its target as a multiple of the Small Blind's, and `dollars` its reward."""

    key: str
    name: str
    text: str
    min_ante: int = 1
    mult: float = PLAIN_BOSS_MULT
    dollars: int = 5
    showdown: bool = False

    def can_be_boss_of(self, ante: int) -> bool:
        """Tell whether this boss can be drawn for that ante."""
        if ante >= FINAL_ANTE and ante % FINAL_ANTE == 0:
            return self.showdown
        return not self.showdown and self.min_ante <= max(1, ante)


def _showdown(key: str, name: str, text: str, mult: float = PLAIN_BOSS_MULT) -> BlindKind:
    return BlindKind(key, name, text, mult=mult, dollars=8, showdown=True)


SMALL_BLIND = BlindKind("bl_small", "Small Blind", "", mult=1, dollars=3)
BIG_BLIND = BlindKind("bl_big", "Big Blind", "", mult=1.5, dollars=4)

# In order of key, which is the order that a boss is drawn in.
_BOSSES = (
    BlindKind("bl_arm", "The Arm", "Each poker hand you play loses a level for good, before it scores", 2),
    BlindKind("bl_club", "The Club", "Debuffs Clubs"),
    BlindKind("bl_eye", "The Eye", "A poker hand scores only the first time you play it", 3),
    _showdown("bl_final_acorn", "Amber Acorn", "Your jokers are turned face down and mixed up"),
    _showdown("bl_final_bell", "Cerulean Bell", "One card in hand must be part of every play or discard"),
    _showdown("bl_final_heart", "Crimson Heart", "Debuffs a different joker for each hand"),
    _showdown("bl_final_leaf", "Verdant Leaf", "Debuffs every playing card until you sell a joker"),
    _showdown("bl_final_vessel", "Violet Vessel", "Three times a boss's usual target", mult=6),
    BlindKind("bl_fish", "The Fish", "The cards that replace a played hand come face down", 2),
    BlindKind("bl_flint", "The Flint", "Poker hands start from half their chips and mult", 2),
    BlindKind("bl_goad", "The Goad", "Debuffs Spades"),
    BlindKind("bl_head", "The Head", "Debuffs Hearts"),
    BlindKind("bl_hook", "The Hook", "Each play also throws away 2 random cards that you hold"),
    BlindKind("bl_house", "The House", "The opening deal comes face down", 2),
    BlindKind("bl_manacle", "The Manacle", "You hold one card fewer"),
    BlindKind("bl_mark", "The Mark", "Face cards come face down", 2),
    BlindKind("bl_mouth", "The Mouth", "Only the poker hand that you play first can score", 2),
    BlindKind("bl_needle", "The Needle", "You have a single hand", 2, mult=1),
    BlindKind("bl_ox", "The Ox", "Playing your most played poker hand leaves you with $0", 6),
    BlindKind("bl_pillar", "The Pillar", "Debuffs the cards that you have played since the last boss"),
    BlindKind("bl_plant", "The Plant", "Debuffs face cards", 4),
    BlindKind("bl_psychic", "The Psychic", "A play of fewer than 5 cards scores nothing"),
    BlindKind("bl_serpent", "The Serpent", "Every play or discard is followed by exactly 3 new cards", 5),
    BlindKind("bl_tooth", "The Tooth", "Each card played costs $1", 3),
    BlindKind("bl_wall", "The Wall", "Twice a boss's usual target", 2, mult=4),
    BlindKind("bl_water", "The Water", "You have no discards", 2),
    BlindKind("bl_wheel", "The Wheel", "Each card drawn has a 1 in 7 chance to come face down", 2),
    BlindKind("bl_window", "The Window", "Debuffs Diamonds"),
)

BOSSES = {boss.name: boss for boss in _BOSSES}
BLINDS = {SMALL_BLIND.name: SMALL_BLIND, BIG_BLIND.name: BIG_BLIND} | BOSSES

_BASES = (
    (300, 800, 2_000, 5_000, 11_000, 20_000, 35_000, 50_000),
    (300, 900, 2_600, 8_000, 20_000, 36_000, 60_000, 100_000),
    (300, 1_000, 3_200, 9_000, 25_000, 60_000, 110_000, 200_000),
)
_BASE_BELOW_ANTE_ONE = 100


def blind_target(blind: BlindKind, ante: int, deck: str, stake: str) -> float:
    """Return the chips needed to beat a blind."""
    return min(base_target(ante, deck, stake) * blind.mult, _UNREACHABLE_TARGET)


@lru_cache(maxsize=1024)
def base_target(ante: int, deck: str, stake: str) -> float:
    """Return the Small Blind's target. It is infinite from the ante at which a float can no longer hold it."""
    return _ante_base(ante, _BASES[STAKES[stake].target_row]) * DECKS[deck].target_mult


def _ante_base(ante: int, bases: tuple[int, ...]) -> float:
    if ante <= FINAL_ANTE:
        return float(bases[ante - 1] if ante >= 1 else _BASE_BELOW_ANTE_ONE)
    beyond = ante - FINAL_ANTE
    try:
        amount = float(math.floor(bases[-1] * math.pow(1.6 + math.pow(0.75 * beyond, 1 + 0.2 * beyond), beyond)))
    except OverflowError:
        return math.inf
    return amount - amount % math.pow(10, math.floor(math.log10(amount) - 1))  # two significant digits


INVESTMENT_DOLLARS = 25
SKIP_DOLLARS = 5
ECONOMY_LIMIT = 40
ORBITAL_LEVELS = 3
JUGGLE_HAND_SIZE = 3
TOP_UP_JOKERS = 2


class TagKind(Struct, frozen=True):
    """A tag, and what the checks and the engine need to know of when it acts."""

    name: str
    text: str
    min_ante: int | None = None
    pack: str | None = None  # the pack that it opens
    in_shop: bool = False  # it waits for a shop, and changes its stock or prices


_TAGS = (
    TagKind("Uncommon Tag", "The next shop offers a free uncommon joker", in_shop=True),
    TagKind("Rare Tag", "The next shop offers a free rare joker", in_shop=True),
    TagKind("Negative Tag", "The next plain joker in a shop turns Negative and costs nothing", 2, in_shop=True),
    TagKind("Foil Tag", "The next plain joker in a shop turns Foil and costs nothing", in_shop=True),
    TagKind("Holographic Tag", "The next plain joker in a shop turns Holographic and costs nothing", in_shop=True),
    TagKind("Polychrome Tag", "The next plain joker in a shop turns Polychrome and costs nothing", in_shop=True),
    TagKind("Investment Tag", f"The next boss you beat pays ${INVESTMENT_DOLLARS} more"),
    TagKind("Voucher Tag", "The next shop offers an extra voucher", in_shop=True),
    TagKind("Boss Tag", "Swaps this ante's boss for another"),
    TagKind("Standard Tag", "Opens a Mega Standard Pack at no cost", 2, pack="p_standard_mega"),
    TagKind("Charm Tag", "Opens a Mega Arcana Pack at no cost", pack="p_arcana_mega"),
    TagKind("Meteor Tag", "Opens a Mega Celestial Pack at no cost", 2, pack="p_celestial_mega"),
    TagKind("Buffoon Tag", "Opens a Mega Buffoon Pack at no cost", 2, pack="p_buffoon_mega"),
    TagKind("Handy Tag", "Pays $1 for each hand played so far", 2),
    TagKind("Garbage Tag", "Pays $1 for each discard left unused so far", 2),
    TagKind("Ethereal Tag", "Opens a Spectral Pack at no cost", 2, pack="p_spectral_normal"),
    TagKind("Coupon Tag", "The next shop's opening cards and packs cost nothing", in_shop=True),
    TagKind("Double Tag", "Turns into the next other tag that you gain"),
    TagKind("Juggle Tag", f"Hold {JUGGLE_HAND_SIZE} more cards in the next round"),
    TagKind("D6 Tag", "The next shop's rerolls count up from $0", in_shop=True),
    TagKind("Top-up Tag", f"Makes {TOP_UP_JOKERS} common jokers, as room allows", 2),
    TagKind("Skip Tag", f"Pays ${SKIP_DOLLARS} for each blind skipped, this one included"),
    TagKind("Orbital Tag", f"Raises one poker hand by {ORBITAL_LEVELS} levels", 2),
    TagKind("Economy Tag", f"Pays as much as you hold, at most ${ECONOMY_LIMIT}"),
)

TAGS = {tag.name: tag for tag in _TAGS}
