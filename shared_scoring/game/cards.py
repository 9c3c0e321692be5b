"""The things that a run holds. Each has an id that rises in order of creation; only that order matters."""

from shared_scoring.catalog.cards import FACE_RANKS, RANK_CHIPS, RANK_VALUES, SUITS

_SAME_COLOUR = {"S": "C", "C": "S", "H": "D", "D": "H"}
_SUIT_PLACE = {suit: place for place, suit in enumerate((*SUITS, None))}
_STONE_SUIT_PLACE = {suit: place for place, suit in enumerate("DCHS")}


class Item:
    """A consumable, voucher or pack, and the base of jokers and playing cards."""

    edition: str | None = None
    enhancement: str | None = None
    seal: str | None = None
    debuffed = False
    face_down = False
    eternal = False
    rental = False
    perishable: int | None = None  # rounds left
    free = False  # a tag has paid for it
    value_gained = 0
    priced_as_new = False  # a copy, whose price lacks its rental sticker and gained value until it is next set

    def __init__(self, id: int, key: str) -> None:
        self.id, self.key = id, key


class Booster(Item):
    """A pack on sale."""

    artwork = 1


class PlayingCard(Item):
    """A card of the deck. A Stone card keeps its `printed_rank`, but has no `rank`."""

    extra_chips = 0  # from Hiker
    played_this_ante = False

    def __init__(self, id: int, key: str, enhancement: str | None = None) -> None:
        self.id = id
        # Every hand reads these, and Python finds an attribute sooner on the card than on its class.
        self.edition, self.seal, self.debuffed, self.face_down, self.extra_chips = None, None, False, False, 0
        self.first_suit: str | None = key[0]  # breaks ties in a sorted hand; a copy has none
        self.change(key[0], key[2], enhancement)

    def change(self, suit: str, printed_rank: str, enhancement: str | None) -> None:
        """Set its face, and with that its key and its place in a sorted hand."""
        self.key = f"{suit}_{printed_rank}"
        self.suit, self.printed_rank, self.enhancement = suit, printed_rank, enhancement
        value, ties = RANK_VALUES[printed_rank], (_SUIT_PLACE[self.first_suit], self.id)
        if enhancement == "STONE":
            self.rank, self.value = "", 0
            self.place = (1, _STONE_SUIT_PLACE[suit], -value, *ties)
        else:
            self.rank, self.value = printed_rank, value
            self.place = (0, -value, _SUIT_PLACE[suit], *ties)

    def become(self, other: "PlayingCard") -> None:
        """Take everything from the other card but its id and first suit."""
        self.change(other.suit, other.printed_rank, other.enhancement)
        self.edition, self.seal, self.debuffed = other.edition, other.seal, other.debuffed
        self.extra_chips, self.played_this_ante = other.extra_chips, other.played_this_ante

    @property
    def chips(self) -> int:
        """What it adds each time it scores."""
        base = 50 if self.enhancement == "STONE" else RANK_CHIPS[self.rank] + 30 * (self.enhancement == "BONUS")
        return base + self.extra_chips

    def shows_suit(self, suit: str, smeared: bool, *, wild: bool = True) -> bool:
        """Tell whether it counts as this suit, debuffed or not."""
        if self.enhancement == "STONE":
            return False
        return (
            self.suit == suit or (wild and self.enhancement == "WILD") or (smeared and _SAME_COLOUR[suit] == self.suit)
        )

    def shows_face(self, pareidolia: bool) -> bool:
        """Tell whether it counts as a face card, debuffed or not."""
        return pareidolia or self.rank in FACE_RANKS
