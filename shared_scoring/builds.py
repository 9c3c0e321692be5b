"""The builds of Steamodded, and the rules that differ between them and between versions of the engine.

The rules hold for a whole game, and no state names the build. The mods write versions as `26.829.0`, `1.0.0-beta-1221a`
or `1.0.0~BETA-1221a-STEAMODDED`.
"""

import re
from typing import Literal, NamedTuple, get_args, get_type_hints

from msgspec import Struct
from msgspec.structs import asdict

from shared_scoring.version import ENGINE_VERSION

_VERSION = re.compile(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})(?:[-~](alpha|beta)(?:-(\d{1,9})([a-z]*))?)?", re.IGNORECASE)
_STAGES = ("alpha", "beta", "")
# From about 18 June 2026 (Steamodded/smods issue 1529). Which build of that September mended it is not known.
_OTHER_BOSSES = ("1.0.0-beta-1818", "26.829.0")
# From 20 June 2026 (balatrobot issue 244).
_NEW_RUN_SCREEN = "1.0.0-beta-1820"


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    """The three independent switches on which builds differ. The defaults are those of the build that we install."""

    shop_card: Literal["front", "suit_and_rank"] = "front"
    spectral: Literal["suit_first", "rank_first"] = "suit_first"
    marble: Literal["after_shuffle", "before_shuffle"] = "after_shuffle"


PINNED_RULES = Rules()
SWITCHES: dict[str, tuple[str, ...]] = {name: get_args(values) for name, values in get_type_hints(Rules).items()}

# Version 1 of the engine had no switches. It played by these, which are no build's.
FIRST_ENGINE_RULES = Rules("suit_and_rank", "suit_first", "before_shuffle")

# Where version 1 of the engine departed from the game. Games stored by release 0.5.0 still need each of these.
OldRule = Literal[
    "boss_tag_spares_reroll",  # a Boss Tag did not use up Director's Cut's reroll
    "bell_picks_certificate_card",  # Cerulean Bell could force the card that Certificate had just added
    "copy_loses_negative_slot",  # a copy of a Negative joker did not keep its slot
    "copy_keeps_full_price",  # a copy's price had its rental sticker and gained value at once
    "draw_only_the_gain",  # a hand whose size grew drew only that many cards, and was not filled
    "lone_wild_is_one_suit",  # a single Wild card did not set off Seeing Double
    "flush_in_hand_order",  # of two flushes, the suit that a sorted hand shows first scored
    "perishing_joker_acts",  # a perishable joker acted at the end of its last round
    "debuffed_joker_ages",  # a debuffed perishable joker lost a round
]

# The builds whose games can be replayed: the first and last of each span, and its rules.
BUILDS = (
    ("1.0.0-beta-1221a", "1.0.0-beta-1503a", PINNED_RULES),
    ("1.0.0-beta-1531zeebee", "1.0.0-beta-1531zeebee", Rules(spectral="rank_first")),
    ("1.0.0-beta-1606b", "1.0.0-beta-1606b", Rules(shop_card="suit_and_rank", spectral="rank_first")),
    ("1.0.0-beta-1620a", "1.0.0-beta-1620a", Rules(shop_card="suit_and_rank", spectral="rank_first")),
    ("1.0.0-beta-1814a", "1.0.0-beta-1814a", Rules(spectral="rank_first", marble="before_shuffle")),
)


class Variant(NamedTuple):
    """The switches and the engine version that a whole game is played under."""

    rules: Rules = PINNED_RULES
    engine: int = ENGINE_VERSION

    def values(self) -> dict[str, str | int]:
        """Return each switch and the engine version, by the names that `Position.switches_met` uses."""
        return asdict(self.rules) | {"engine": self.engine}


PINNED, FIRST_ENGINE = Variant(), Variant(FIRST_ENGINE_RULES, 1)


def rules_of_build(version: str) -> Rules | None:
    """Return a build's rules, or None if it is not known to replay. The version is as `version_in` gives it."""
    return next((rules for first, last, rules in BUILDS if _is_within(version, first, last)), None)


def changes_bosses(version: str) -> bool:
    """Tell whether this build draws other bosses than the game does, so that its games cannot replay."""
    return _is_within(version, *_OTHER_BOSSES)


def has_new_run_screen(version: str) -> bool:
    """Tell whether this build has the newer screen for starting a run."""
    return not is_older(version, _NEW_RUN_SCREEN)


def _is_within(version: str, first: str, last: str) -> bool:
    return not is_older(version, first) and not is_older(last, version)


def version_in(text: str) -> str | None:
    """Return the first version in the text, spelled as a release's tag is."""
    found = _VERSION.search(text)
    return found[0].lower().replace("~", "-") if found else None


def is_older(version: str, other: str) -> bool:
    """Tell whether `version` comes before `other`. Both are as `version_in` gives them."""
    return _rank(version) < _rank(other)


def _rank(version: str) -> tuple[int, int, int, int, int, str]:
    major, minor, patch, stage, build, letter = _VERSION.findall(version)[0]
    return int(major), int(minor), int(patch), _STAGES.index(stage), int(build or 0), letter
