"""A run as balatrobot would report it, quirks included: the draw pile is shown, and an empty map is a list.

Each thing's text is the catalog's description, with the run's current values.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress
from operator import attrgetter
from typing import Any

from shared_scoring.catalog.blinds import BOSS_STAGE, STAGES, TAGS, BlindKind, blind_target
from shared_scoring.catalog.cards import EDITIONS, ENHANCEMENTS, HANDS, MAX_SELECTED, SEALS
from shared_scoring.catalog.consumables import CONSUMABLES, TEMPERANCE_LIMIT
from shared_scoring.catalog.items import Pricing
from shared_scoring.catalog.shop import PACKS, VOUCHERS
from shared_scoring.game.cards import Booster, Item, PlayingCard
from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position

_CURRENT_VALUES: dict[str, Callable[[Position], str]] = {
    "c_fool": lambda run: CONSUMABLES[run.last_consumable].name if run.last_consumable else "none",
    "c_temperance": lambda run: f"${min(sum(map(run.sell_value, run.jokers)), TEMPERANCE_LIMIT)}",
    "c_ectoplasm": lambda run: f"by {run.ectoplasms + 1}",
}

Json = dict[str, Any]

_MARKS = ("seal", "edition", "enhancement", "eternal", "rental", "perishable")
_marks = attrgetter(*_MARKS)

_EXAMPLES = {
    "Flush Five": "H_9 H_9 H_9 H_9 H_9",
    "Flush House": "C_J C_J C_J C_3 C_3",
    "Five of a Kind": "S_6 H_6 H_6 C_6 D_6",
    "Straight Flush": "D_9 D_8 D_7 D_6 D_5",
    "Four of a Kind": "S_4 H_4 C_4 D_4",
    "Full House": "S_Q H_Q D_Q H_5 C_5",
    "Flush": "S_K S_T S_7 S_3 S_2",
    "Straight": "H_8 S_7 D_6 S_5 C_4",
    "Three of a Kind": "S_7 H_7 D_7",
    "Two Pair": "S_J D_J H_3 C_3",
    "Pair": "H_T C_T",
    "High Card": "D_K",
}


def reported(number: float) -> float:
    """Round a number to the 14 significant digits that balatrobot keeps."""
    return int(number) if number < 1e14 else float(f"{number:.14g}")


def game_state(run: Position) -> Json:
    """Return the whole state in balatrobot's form, hidden cards included."""
    round_ = run.round
    state = {
        "state": run.phase,
        "ante_num": run.ante,
        "round_num": run.round_number,
        "money": run.money,
        "won": run.won,
        "deck": run.deck.key,
        "stake": run.stake.key,
        "seed": run.seed,
        "used_vouchers": dict.fromkeys(run.vouchers, "") or [],
        "hands": {name: _poker_hand(run, name) for name in run.hand_order},
        "round": {
            "hands_left": round_.hands_left,
            "hands_played": round_.hands_played,
            "discards_left": round_.discards_left,
            "discards_used": round_.discards_used,
            "reroll_cost": round_.reroll_cost,
            "chips": reported(round_.chips),
        },
        "blinds": {name.lower(): blind_report(run, stage) for stage, name in enumerate(STAGES)},
        "jokers": _area(run, run.jokers, run.joker_slots),
        "consumables": _area(run, run.consumables, run.consumable_slots),
        "hand": _area(run, run.hand, run.hand_size, MAX_SELECTED),
        "cards": _area(run, run.pile, len(run.cards), MAX_SELECTED, in_pile=True),
    }
    if shop := run.shop:
        state["shop"] = _area(run, shop.cards, run.limits.shop_slots)
        state["vouchers"] = _area(run, shop.vouchers, max(1, len(shop.vouchers)))
        state["packs"] = _area(run, shop.packs, 2)
    if pack := run.pack:
        state["pack"] = _area(run, pack.cards, len(pack.cards))
    return state


def _poker_hand(run: Position, name: str) -> Json:
    chips, mult = HANDS[name].at_level(run.levels[name])
    return {
        "order": list(HANDS).index(name) + 1,
        "level": run.levels[name],
        "chips": chips,
        "mult": mult,
        "played": run.plays[name],
        "played_this_round": run.round.plays.get(name, 0),
        "example": [[key, True] for key in _EXAMPLES[name].split()],
    }


def blind_report(run: Position, stage: int) -> Json:
    """Report one blind. Its target is worked out from the ante as it now is, whatever the live one may be."""
    blind, tag = run.blinds[stage], run.blind_tags[stage] if stage < BOSS_STAGE else ""
    return {
        "type": STAGES[stage],
        "status": run.statuses[stage],
        "name": blind.name,
        "effect": _blind_text(run, blind),
        "score": reported(blind_target(blind, run.ante, run.deck.key, run.stake.key)),
        "tag_name": tag,
        "tag_effect": _tag_text(run, stage) if tag else "",
    }


def _area(run: Position, cards: Sequence[Item], limit: int, selectable: int = 1, *, in_pile: bool = False) -> Json:
    pricing = run.pricing
    shown = [card_report(run, card, pricing, in_pile) for card in cards]
    return {"count": len(shown), "limit": limit, "highlighted_limit": selectable, "cards": shown}


def card_report(run: Position, item: Item, pricing: Pricing, in_pile: bool = False) -> Json:
    """Report one card, voucher or pack."""
    set_, label, effect = describe(run, item)
    value = {"effect": effect}
    if isinstance(item, PlayingCard):
        value["suit"], value["rank"] = item.suit, item.printed_rank
    marks, flags = _marks(item), (item.debuffed, item.face_down or in_pile, item is run.round.forced_card)
    return {
        "id": item.id,
        "key": f"{item.key}_{item.artwork}" if isinstance(item, Booster) else item.key,
        "set": set_,
        "label": label,
        "value": value,
        "modifier": dict(compress(zip(_MARKS, marks, strict=True), marks)) if any(marks) else [],
        "state": dict.fromkeys(compress(("debuff", "hidden", "highlight"), flags), True) or [],
        "cost": {
            "buy": pricing.to_buy(item.key, item.edition, item.rental and not item.priced_as_new, item.free),
            "sell": pricing.to_sell(item.key, item.edition, item.rental, item.value_gained, item.priced_as_new),
        },
    }


def describe(run: Position, item: Item) -> tuple[str, str, str]:
    """Return a thing's set, label and effect."""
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
    """Return all that the run adds to the text of a thing that is not a playing card, apart from its luck."""
    if isinstance(item, Joker):
        return item.describe(run)
    now = _CURRENT_VALUES.get(item.key)
    return now(run) if now else None


def _blind_text(run: Position, blind: BlindKind) -> str:
    """Return what a player reads of a blind."""
    return f"{blind.text}: {run.most_played}" if blind.name == "The Ox" else _odds(blind.text, run.luck)


def _tag_text(run: Position, stage: int) -> str:
    """Return what a player reads of the tag for skipping this stage."""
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
