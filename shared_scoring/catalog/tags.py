"""The tags that skipping a blind earns. They are keyed by name, which is all that a state shows of them."""

from msgspec import Struct

INVESTMENT_DOLLARS = 25
SKIP_DOLLARS = 5
ECONOMY_LIMIT = 40
ORBITAL_LEVELS = 3
JUGGLE_HAND_SIZE = 3
TOP_UP_JOKERS = 2


class TagKind(Struct, frozen=True):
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
