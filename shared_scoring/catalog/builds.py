"""The rules that differ between builds of Steamodded. They hold for a whole game, and no state names the build."""

from typing import Literal, get_args, get_type_hints

from msgspec import Struct


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    """Three independent switches. The defaults are those of the build that `runner setup` installs."""

    shop_card: Literal["front", "suit_and_rank"] = "front"
    spectral: Literal["suit_first", "rank_first"] = "suit_first"
    marble: Literal["after_shuffle", "before_shuffle"] = "after_shuffle"


PINNED_RULES = Rules()
SWITCHES: dict[str, tuple[str, ...]] = {name: get_args(values) for name, values in get_type_hints(Rules).items()}

# Version 1 of the engine had no switches. It played by these, which are no build's.
FIRST_ENGINE_RULES = Rules("suit_and_rank", "suit_first", "before_shuffle")
