"""The rules that differ between builds of Steamodded. They hold for a whole game, and no state names the build."""

from typing import Literal

from msgspec import Struct


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    """Three independent switches. The defaults are those of the build that `runner setup` installs."""

    shop_card: Literal["front", "suit_and_rank"] = "front"
    spectral: Literal["suit_first", "rank_first"] = "suit_first"
    marble: Literal["after_shuffle", "before_shuffle"] = "after_shuffle"


PINNED_RULES = Rules()
