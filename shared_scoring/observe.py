"""From balatrobot's state to what a player may see: no draw pile, no face-down card, no rank under a Stone card."""

from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from shared_scoring.actions import offered
from shared_scoring.catalog.blinds import CURRENT, SELECT
from shared_scoring.catalog.cards import FACE_DOWN_KEY, STONE_KEY
from shared_scoring.phases import PACK, SHOP
from shared_scoring.transcript.schema import Blind, Blinds, Card, Chips, Pack, PokerHand, Shop, State

Json = dict[str, Any]

_FACE_DOWN = Card(key=FACE_DOWN_KEY, label="(face down)", suit="?", rank="?", sell_cost=0, buy_cost=0, hidden=True)


def observe(raw: Json, deck_cards: str | None = None) -> State:
    """Turn balatrobot's state into the one that a player may see.

    `poker_hands` keeps the reply's order, which the replay needs.
    """
    phase, counters = raw["state"], raw["round"]
    blinds = Blinds(*[blind_of(raw["blinds"][place]) for place in ("small", "big", "boss")])
    blind = blind_at_hand(blinds)
    return State(
        state=phase,
        ante=raw["ante_num"],
        round=raw["round_num"],
        money=int(raw["money"]),
        deck=raw["deck"],
        stake=raw["stake"],
        seed=raw["seed"],
        won=raw["won"],
        blind=blind,
        blinds=blinds,
        score=Chips(counters["chips"], blind.score),
        hands_left=counters["hands_left"],
        discards_left=counters["discards_left"],
        reroll_cost=counters["reroll_cost"],
        used_vouchers=dict.fromkeys(raw["used_vouchers"], "") or (),
        hand_cards=_cards(raw, "hand"),
        jokers=_cards(raw, "jokers"),
        consumables=_cards(raw, "consumables"),
        shop=Shop(_cards(raw, "shop"), _cards(raw, "vouchers"), _cards(raw, "packs")) if phase == SHOP else None,
        pack=Pack(_cards(raw, "pack")) if phase == PACK else None,
        poker_hands=tuple(
            [
                PokerHand(name, hand["level"], hand["chips"], hand["mult"], hand["played"])
                for name, hand in raw["hands"].items()
            ]
        ),
        legal_actions=legal_actions(phase, blind is blinds.boss, counters["discards_left"] > 0),
        joker_slots=raw["jokers"]["limit"],
        consumable_slots=raw["consumables"]["limit"],
        deck_cards=deck_cards,
    )


def blind_at_hand(blinds: Blinds) -> Blind:
    """Return the blind that is being played, or else the next one."""
    for blind in (blinds.small, blinds.big):
        if blind.status in (SELECT, CURRENT):
            return blind
    return blinds.boss


@lru_cache(maxsize=64)
def legal_actions(phase: str, at_boss: bool, can_discard: bool) -> tuple[str, ...]:
    """Return the actions offered in a phase, less skipping a boss and discarding with no discards left."""
    ruled_out = {"skip_blind": at_boss, "discard": not can_discard}
    return tuple([name for name in offered(phase) if not ruled_out.get(name)])


def deck_of(raw: Json) -> str:
    """List the cards of the pile and the hand in sorted order, which tells nothing of where any of them lies."""
    cards = [card for area in ("cards", "hand") if raw.get(area) for card in raw[area]["cards"]]
    return " ".join(sorted(map(_entry_of, cards)))


def _entry_of(raw: Json) -> str:
    key: str = raw["key"]
    if not (modifier := raw["modifier"]):
        return key
    return deck_entry(key, modifier.get("enhancement"), modifier.get("edition"), modifier.get("seal"))


def deck_entry(key: str, enhancement: str | None, edition: str | None, seal: str | None) -> str:
    """Spell one card as `deck_cards` does, such as `H_5:GLASS:FOIL:RED_SEAL`."""
    face = [STONE_KEY] if enhancement == "STONE" else [key, enhancement]
    return ":".join(filter(None, [*face, edition, seal and f"{seal}_SEAL"]))


def blind_of(raw: Json) -> Blind:
    """Convert one of balatrobot's blinds."""
    return Blind(
        name=raw["name"],
        type=raw["type"],
        score=raw["score"],
        status=raw["status"],
        effect=raw.get("effect") or None,
        skip_tag=raw.get("tag_name") or None,
        skip_reward=raw.get("tag_effect") or None,
    )


def _cards(raw: Json, area: str) -> tuple[Card, ...]:
    return tuple([card_of(index, card) for index, card in enumerate(raw[area]["cards"])]) if raw.get(area) else ()


def card_of(index: int, raw: Json) -> Card:
    """Convert one of balatrobot's cards, withholding whatever a human could not see of it."""
    # An empty map arrives as a list.
    value, modifier, flags = raw["value"] or {}, raw["modifier"] or {}, raw["state"] or {}
    forced = flags.get("highlight") if "suit" in value else None
    if flags.get("hidden"):
        return replace(_FACE_DOWN, index=index, forced=forced)
    enhancement = modifier.get("enhancement") if "suit" in value else None
    stone = enhancement == "STONE"
    return Card(
        index=index,
        key=STONE_KEY if stone else raw["key"],
        label=raw["label"],
        set=raw["set"],
        suit="" if stone else value.get("suit", ""),
        rank="" if stone else value.get("rank", ""),
        enhancement=enhancement,
        edition=modifier.get("edition"),
        seal=modifier.get("seal"),
        sell_cost=raw["cost"]["sell"],
        buy_cost=raw["cost"]["buy"],
        effect=None if "suit" in value and flags.get("debuff") else value.get("effect") or None,
        eternal=modifier.get("eternal"),
        perishable=modifier.get("perishable"),
        rental=modifier.get("rental"),
        debuff=flags.get("debuff"),
        forced=forced,
    )
