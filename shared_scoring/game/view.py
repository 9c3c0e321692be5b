"""A run as balatrobot would report it, quirks included: the draw pile is shown, and an empty map is a list."""

from collections.abc import Sequence
from typing import Any

from shared_scoring.catalog.blinds import BOSS_STAGE, STAGES, blind_target
from shared_scoring.catalog.cards import EDITIONS, ENHANCEMENTS, MAX_SELECTED, SEALS
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.hands import HANDS
from shared_scoring.catalog.packs import PACKS
from shared_scoring.catalog.tags import TAGS
from shared_scoring.catalog.vouchers import VOUCHERS
from shared_scoring.game.cards import Booster, Item, PlayingCard
from shared_scoring.game.joker import Joker
from shared_scoring.game.run import Run

Json = dict[str, Any]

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
    """balatrobot keeps 14 significant digits."""
    return int(number) if number < 1e14 else float(f"{number:.14g}")


def game_state(run: Run) -> Json:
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
        "blinds": {name.lower(): _blind(run, stage) for stage, name in enumerate(STAGES)},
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


def _poker_hand(run: Run, name: str) -> Json:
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


def _blind(run: Run, stage: int) -> Json:
    """The target is worked out from the ante as it now is, whatever the live one may be."""
    blind, tag = run.blinds[stage], run.blind_tags[stage] if stage < BOSS_STAGE else ""
    effect = f"{blind.text}: {run.most_played}" if blind.name == "The Ox" else blind.text
    tag_effect = TAGS[tag].text if tag else ""
    if tag == "Orbital Tag" and run.ante in run.orbital_hands:
        tag_effect += f": {run.orbital_hands[run.ante][stage]}"
    return {
        "type": STAGES[stage],
        "status": run.statuses[stage],
        "name": blind.name,
        "effect": effect,
        "score": reported(blind_target(blind, run.ante, run.deck.key, run.stake.key)),
        "tag_name": tag,
        "tag_effect": tag_effect,
    }


def _area(run: Run, cards: Sequence[Item], limit: int, selectable: int = 1, *, in_pile: bool = False) -> Json:
    shown = [_card(run, card, in_pile) for card in cards]
    return {"count": len(shown), "limit": limit, "highlighted_limit": selectable, "cards": shown}


def _card(run: Run, item: Item, in_pile: bool) -> Json:
    set_, label, effect = _describe(run, item)
    value = {"effect": f"{effect}; {EDITIONS[item.edition]}" if item.edition else effect}
    if isinstance(item, PlayingCard):
        value |= {"suit": item.suit, "rank": item.printed_rank}
    modifier = {
        "seal": item.seal,
        "edition": item.edition,
        "enhancement": item.enhancement,
        "eternal": item.eternal,
        "rental": item.rental,
        "perishable": item.perishable,
    }
    flags = {"debuff": item.debuffed, "hidden": item.face_down or in_pile, "highlight": item is run.round.forced_card}
    return {
        "id": item.id,
        "key": f"{item.key}_{item.artwork}" if isinstance(item, Booster) else item.key,
        "set": set_,
        "label": label,
        "value": value,
        "modifier": {name: mark for name, mark in modifier.items() if mark} or [],
        "state": {name: True for name, flag in flags.items() if flag} or [],
        "cost": {"buy": run.price(item), "sell": run.sell_value(item)},
    }


def _describe(run: Run, item: Item) -> tuple[str, str, str]:
    """Its set, label and effect."""
    if isinstance(item, PlayingCard):
        parts = [f"+{item.chips} chips"]
        if item.enhancement and item.enhancement != "BONUS":
            parts.append(ENHANCEMENTS[item.enhancement])
        if item.seal:
            parts.append(SEALS[item.seal])
        return (
            "ENHANCED" if item.enhancement else "DEFAULT",
            f"{(item.enhancement or 'base').title()} Card",
            "; ".join(parts),
        )
    if isinstance(item, Joker):
        return "JOKER", item.kind.name, item.describe(run)
    if isinstance(item, Booster):
        return "BOOSTER", PACKS[item.key].name, PACKS[item.key].text
    if voucher := VOUCHERS.get(item.key):
        return "VOUCHER", voucher.name, voucher.text
    kind = CONSUMABLES[item.key]
    if item.key == "c_fool":
        return (
            kind.set,
            kind.name,
            f"{kind.text} (now: {CONSUMABLES[run.last_consumable].name if run.last_consumable else 'none'})",
        )
    return kind.set, kind.name, kind.text
