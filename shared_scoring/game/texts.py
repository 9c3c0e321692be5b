"""What a player reads of each thing: the catalogue's description, with the run's current values."""

from collections.abc import Callable
from functools import lru_cache

from shared_scoring.catalog.blinds import BlindKind
from shared_scoring.catalog.cards import EDITIONS, ENHANCEMENTS, SEALS
from shared_scoring.catalog.consumables import CONSUMABLES, TEMPERANCE_LIMIT
from shared_scoring.catalog.packs import PACKS
from shared_scoring.catalog.tags import TAGS
from shared_scoring.catalog.vouchers import VOUCHERS
from shared_scoring.game.cards import Item, PlayingCard
from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position

_CURRENT_VALUES: dict[str, Callable[[Position], str]] = {
    "c_fool": lambda run: CONSUMABLES[run.last_consumable].name if run.last_consumable else "none",
    "c_temperance": lambda run: f"${min(sum(map(run.sell_value, run.jokers)), TEMPERANCE_LIMIT)}",
    "c_ectoplasm": lambda run: f"by {run.ectoplasms + 1}",
}


def describe(run: Position, item: Item) -> tuple[str, str, str]:
    """Its set, label and effect."""
    if isinstance(item, PlayingCard):
        set_, label, effect = _playing_card(item.chips, item.enhancement, item.seal, run.luck)
    elif isinstance(item, Joker):
        set_, label, effect = "JOKER", item.kind.name, item.describe(run)
    elif pack := PACKS.get(item.key):
        set_, label, effect = "BOOSTER", pack.name, pack.text
    elif voucher := VOUCHERS.get(item.key):
        set_, label, effect = "VOUCHER", voucher.name, voucher.text
    else:
        kind, now = CONSUMABLES[item.key], current_values(run, item)
        set_, label, effect = kind.set, kind.name, _odds(kind.text, run.luck) + (f" (now: {now})" if now else "")
    return set_, label, f"{effect}; {EDITIONS[item.edition]}" if item.edition else effect


def current_values(run: Position, item: Item) -> str | None:
    """All that the run adds to the text of a thing that is not a playing card, apart from its luck."""
    if isinstance(item, Joker):
        return item.describe(run)
    now = _CURRENT_VALUES.get(item.key)
    return now(run) if now else None


def blind_text(run: Position, blind: BlindKind) -> str:
    return f"{blind.text}: {run.most_played}" if blind.name == "The Ox" else _odds(blind.text, run.luck)


def tag_text(run: Position, stage: int) -> str:
    tag = TAGS[run.blind_tags[stage]]
    if tag.name == "Orbital Tag" and run.ante in run.orbital_hands:
        return f"{tag.text}: {run.orbital_hands[run.ante][stage]}"
    return tag.text


@lru_cache(maxsize=1024)
def _playing_card(chips: int, enhancement: str | None, seal: str | None, luck: int) -> tuple[str, str, str]:
    parts = [f"+{chips} chips"]
    if enhancement and enhancement != "BONUS":  # which is in the chips already
        parts.append(_odds(ENHANCEMENTS[enhancement], luck))
    if seal:
        parts.append(SEALS[seal])
    return "ENHANCED" if enhancement else "DEFAULT", f"{(enhancement or 'base').title()} Card", "; ".join(parts)


def _odds(text: str, luck: int) -> str:
    return text.replace("1 in ", f"{luck} in ")
