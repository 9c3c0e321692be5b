"""The stronger baseline. It takes whatever looks best now, and never skips a blind or plans for a boss.

In a round it scores if that is enough, and otherwise draws to the most promising hand. In a shop it buys jokers that
raise its typical hand, then Planets and packs, and keeps some money for the interest.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import comb
from typing import NamedTuple

from shared_scoring.baselines.estimate import Estimate, multiplies, plain_card, worth
from shared_scoring.baselines.plays import PossiblePlay, has_suit, play_of, plays, runs, value_of
from shared_scoring.baselines.simple import move
from shared_scoring.catalog.cards import FRONTS, MAX_SELECTED, RANK_VALUES, SUITS
from shared_scoring.catalog.consumables import CONSUMABLES, Situation, unmet_need
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import Card, Shop, State

_IMAGINED = 100  # above the index of any real card

_WORTH_BUYING = 1.12  # times the typical hand's score
_WORTH_SWAPPING = 1.2
_WORTH_THE_SAVINGS = 1.25
_VOUCHERS = (
    *("v_grabber", "v_nacho_tong", "v_wasteful", "v_recyclomancy", "v_paint_brush", "v_palette"),
    *("v_antimatter", "v_overstock_norm", "v_telescope", "v_clearance_sale"),
)

# About what each Tarot, Planet and Spectral card is worth in dollars. It never uses one that is not listed.
_LIKING = {
    **{"c_soul": 20, "c_black_hole": 15, "c_jupiter": 10, "c_earth": 5, "c_uranus": 4, "c_saturn": 3},
    **{"c_hermit": 8, "c_temperance": 8, "c_immolate": 8, "c_judgement": 6, "c_high_priestess": 5},
    **{"c_empress": 5, "c_heirophant": 4, "c_magician": 4, "c_justice": 4, "c_lovers": 3, "c_emperor": 3},
    **{"c_world": 5, "c_sun": 4, "c_moon": 4, "c_star": 4, "c_wheel_of_fortune": 2, "c_hanged_man": 3},
    **{"c_deja_vu": 3, "c_talisman": 3, "c_trance": 3, "c_cryptid": 2, "c_chariot": 1, "c_devil": 1},
    **{"c_mercury": 2, "c_venus": 2, "c_mars": 1, "c_pluto": 1, "c_neptune": 1},
    **{"c_planet_x": 1, "c_ceres": 1, "c_eris": 1},
}
_MAKES_SUIT = {"c_world": "S", "c_sun": "H", "c_moon": "C", "c_star": "D"}


def choose(state: State) -> Decision | None:
    """Return `greedy`'s move, or None if it would only move on."""
    legal = state.legal_actions
    if "pack_pick" in legal and state.pack:
        return _pick(state, state.pack.cards)
    if decision := _use_consumable(state) or _order_jokers(state):
        return decision
    if "play_hand" in legal and state.hand_cards:
        return _wake_the_cards(state) or _play_or_discard(state)
    if "shop_buy" in legal and state.shop:
        return _shop(state, state.shop)
    return None


def _use_consumable(state: State) -> Decision | None:
    for card in state.consumables if "use_consumable" in state.legal_actions else ():
        if (targets := _targets_for(card, state, from_slot=True)) is not None:
            aimed = {"cards": targets} if targets else {}
            return move("use_consumable", f"Use {card.label}.", consumable=card.index, **aimed)
    return None


def _order_jokers(state: State) -> Decision | None:
    order = [joker.index for joker in sorted(state.jokers, key=multiplies)]
    if "rearrange_jokers" in state.legal_actions and order != sorted(order):
        return move("rearrange_jokers", "Jokers that multiply go last.", order=order)
    return None


def _wake_the_cards(state: State) -> Decision | None:
    """Sell a joker against Verdant Leaf, which debuffs every card until then."""
    saleable = [joker for joker in state.jokers if not joker.eternal and not joker.hidden]
    leaf = state.blind and state.blind.name == "Verdant Leaf" and all(card.debuff for card in state.hand_cards)
    if leaf and saleable and "shop_sell" in state.legal_actions:
        cheapest = min(saleable, key=lambda joker: joker.sell_cost)
        return move("shop_sell", f"Sell {cheapest.label} to lift the debuff.", joker=cheapest.index)
    return None


class Draw(NamedTuple):
    """An unfinished poker hand that a discard could complete."""

    keep: Sequence[Card]
    wanted: Sequence[str]  # keys of cards that would complete it
    outs: int  # how many such cards the deck may still hold


def _play_or_discard(state: State) -> Decision:
    hand, estimate = state.hand_cards, Estimate(state, state.jokers)
    best = max(plays(hand, [joker.key for joker in state.jokers if not joker.debuff]), key=estimate.score)
    score, needed = estimate.score(best), state.score.target - state.score.chips
    can_discard = "discard" in state.legal_actions

    unseen = _unseen(state)
    tries = min(state.discards_left, 2) if can_discard else 1
    hopes = [(*_promise(draw, state, estimate, unseen.total(), tries), draw.keep) for draw in _draws(hand, unseen)]
    promise, aim, keep = max(hopes, key=lambda hope: hope[0], default=(0.0, best.name, best.cards))

    on_course = score * max(1, state.hands_left - 1) >= needed and len(best.scoring) == MAX_SELECTED
    worth_drawing = score < needed and not on_course and (promise > score or state.hands_left == 1)
    if can_discard and worth_drawing and (thrown := _least_useful(hand, keep)[:MAX_SELECTED]):
        return move("discard", f"Draw toward {aim}.", cards=sorted(card.index for card in thrown))
    return move("play_hand", f"{best.name} should score about {score:.0f}.", cards=_padded(best, hand, keep))


def _padded(play: PossiblePlay, hand: Sequence[Card], keep: Sequence[Card]) -> list[int]:
    """Fill a play up to five cards, since spare ones go along for nothing and The Psychic wants five."""
    cards = (*play.cards, *_least_useful(hand, keep), *reversed(keep))
    return sorted(list(dict.fromkeys(card.index for card in cards))[:MAX_SELECTED])


def _least_useful(hand: Sequence[Card], keep: Sequence[Card]) -> list[Card]:
    """Return the cards to let go, in order. A forced card comes first, since it goes whether chosen or not."""
    rest = [card for card in hand if card.forced or card not in keep]
    return sorted(rest, key=lambda card: (not card.forced, not card.debuff, bool(card.enhancement), value_of(card)))


def _unseen(state: State) -> Counter[str]:
    """Count the deck less the hand. Cards already played this round are not remembered."""
    deck = [entry.partition(":")[0] for entry in state.deck_cards.split()] if state.deck_cards else FRONTS
    return Counter(deck) - Counter(card.key for card in state.hand_cards)


def _draws(hand: Sequence[Card], unseen: Counter[str]) -> Iterator[Draw]:
    cards = sorted((card for card in hand if value_of(card) and not card.forced), key=value_of, reverse=True)
    for suit in SUITS:
        suited = [card for card in cards if has_suit(card, suit)]
        # Where the boss debuffs a suit, the cards still to come are no better than those held.
        if 2 <= len(suited) < MAX_SELECTED and not all(card.debuff for card in suited):
            fresh = [f"{suit}_{rank}" for rank in "9J47K2" if all(card.rank != rank for card in suited)]
            outs = sum(count for key, count in unseen.items() if key[0] == suit)
            yield Draw(suited, fresh[: MAX_SELECTED - len(suited)], outs)

    def left(*ranks: str | None) -> int:
        return sum(unseen[f"{suit}_{rank}"] for suit in SUITS for rank in ranks)

    sets = [(rank, count) for rank, count in Counter(card.rank for card in cards).most_common(2) if count > 1]
    ranks = [rank for rank, _ in sets]
    if 0 < sum(count for _, count in sets) < MAX_SELECTED:
        yield Draw([card for card in cards if card.rank in ranks], [f"S_{ranks[0]}"], left(*ranks))
    for run in runs(cards):
        if len(run) == MAX_SELECTED - 1:
            held = {value_of(card) for card in run}
            ends = [rank for rank, value in RANK_VALUES.items() if _is_straight(held | {value})]
            yield Draw(run, [f"{'H' if run[0].suit == 'S' else 'S'}_{ends[0]}"], left(*ends))


def _is_straight(values: set[int]) -> bool:
    return len(values) == MAX_SELECTED and (max(values) - min(values) == 4 or values == {14, 2, 3, 4, 5})


def _promise(draw: Draw, state: State, estimate: Estimate, pile: int, tries: int) -> tuple[float, str]:
    """Return the completed hand's score times the chance of drawing it, and its name."""
    made = play_of([*draw.keep, *(plain_card(key, _IMAGINED + place) for place, key in enumerate(draw.wanted))])
    drawn = min(pile, tries * min(MAX_SELECTED, len(state.hand_cards) - len(draw.keep)))
    misses = sum(
        comb(draw.outs, hits) * comb(pile - draw.outs, drawn - hits) for hits in range(min(len(draw.wanted), drawn + 1))
    )
    return estimate.score(made) * (1 - misses / comb(pile, drawn)), made.name


def _shop(state: State, stock: Shop) -> Decision | None:
    for card in state.consumables:
        if not _liking(card) or not _consumable_room(state):
            return move("shop_sell", f"{card.label} is of no use now.", consumable=card.index)
    spare = state.money - _savings(state)
    if decision := _buy_joker(state, stock.cards, spare):
        return decision
    for card in stock.cards:
        cheap = card.buy_cost <= (state.money if _liking(card) >= 8 else spare)
        wanted = _liking(card) > card.buy_cost and (CONSUMABLES[card.key].targets or _usable(card, state))
        if cheap and wanted and _consumable_room(state) > 0:
            return move("shop_buy", f"{card.label} is worth its price.", card=card.index)
    for card in stock.vouchers:
        if card.key in _VOUCHERS and card.buy_cost <= spare:
            return move("shop_buy", f"{card.label} helps for the rest of the run.", voucher=card.index)
    has_room = _joker_room(state) > 0
    for family, budget in (("buffoon", state.money if has_room else -1), ("celestial", spare), ("arcana", spare - 4)):
        for card in stock.packs:
            if card.key.startswith(f"p_{family}") and card.buy_cost <= budget:
                return move("shop_buy", f"Open the {card.label}.", pack=card.index)
    if state.reroll_cost + 5 <= spare:
        return move("shop_reroll", "There is money to spare.")
    return None


def _pick(state: State, cards: Sequence[Card]) -> Decision | None:
    jokers = [card for card in cards if card.key.startswith("j_")]
    if jokers and _joker_room(state) > 0:
        best = max(jokers, key=lambda joker: worth(state, [*state.jokers, joker]))
        if worth(state, [*state.jokers, best]) > worth(state, state.jokers):
            return move("pack_pick", f"{best.label} adds the most.", card=best.index)
    for card in sorted(cards, key=_liking, reverse=True):
        if (targets := _targets_for(card, state, from_slot=False)) is not None:
            aimed = {"targets": targets} if targets else {}
            return move("pack_pick", f"{card.label} is the best here.", card=card.index, **aimed)
    return None


def _savings(state: State) -> int:
    """Return the money to keep for the interest, once there are jokers enough to live on."""
    return 0 if state.deck == "GREEN" or len(state.jokers) < 3 else min(25, 5 * state.ante)


def _usable(card: Card, state: State) -> bool:
    return _targets_for(card, state, from_slot=False) is not None


def _buy_joker(state: State, stock: Sequence[Card], spare: int) -> Decision | None:
    """Buy the best joker on offer. With a full row this only sells; the next turn finds the room, and buys."""
    offers = [card for card in stock if card.key.startswith("j_")]
    if not offers:
        return None
    # Selling a Negative joker frees no slot.
    saleable = [joker for joker in state.jokers if not (joker.eternal or joker.hidden or joker.edition == "NEGATIVE")]
    leaving: Sequence[Card | None] = [None] if _joker_room(state) > 0 else saleable if _joker_room(state) == 0 else []
    now, deals = worth(state, state.jokers), []
    for offer in offers:
        for sold in leaving:
            price = offer.buy_cost - (sold.sell_cost if sold else 0)
            if price <= state.money:
                gain = worth(state, [*(joker for joker in state.jokers if joker is not sold), offer]) / now
                if gain >= (_WORTH_THE_SAVINGS if price > spare else _WORTH_SWAPPING if sold else _WORTH_BUYING):
                    deals.append((gain, offer, sold))
    if not deals:
        return None
    gain, offer, sold = max(deals, key=lambda deal: deal[0])
    if sold:
        return move("shop_sell", f"Sell {sold.label} to make room for {offer.label}.", joker=sold.index)
    return move("shop_buy", f"{offer.label} should add {gain - 1:.0%} to a hand.", card=offer.index)


def _liking(card: Card) -> int:
    return _LIKING.get(card.key, 0)


def _joker_room(state: State) -> int:
    return (5 if state.joker_slots is None else state.joker_slots) - len(state.jokers)


def _consumable_room(state: State) -> int:
    return (2 if state.consumable_slots is None else state.consumable_slots) - len(state.consumables)


def _targets_for(card: Card, state: State, *, from_slot: bool) -> list[int] | None:
    """Return the cards to use it on, which may be none; or None if it cannot or should not be used now."""
    situation = Situation(
        joker_room=_joker_room(state),
        # A Negative card takes its slot with it.
        consumable_room=_consumable_room(state) + (from_slot and card.edition != "NEGATIVE"),
        jokers=len(state.jokers),
        plain_jokers=sum(not joker.edition and not joker.hidden for joker in state.jokers),
        cards_in_hand=len(state.hand_cards),
        target_has_edition=False,
        can_repeat=False,
    )
    if not _liking(card) or card.debuff or unmet_need(card.key, situation):
        return None
    counts = CONSUMABLES[card.key].targets
    if not counts:
        return []
    if any(held.forced for held in state.hand_cards):
        return None
    chosen = _best_targets(card.key, state)[: counts[-1]]
    return sorted(target.index for target in chosen) if len(chosen) in counts else None


def _best_targets(key: str, state: State) -> list[Card]:
    """Rank the cards to change, building toward flushes in the suit that the deck has most of."""
    suits = Counter(entry[0] for entry in (state.deck_cards or "").split())
    cards = sorted((card for card in state.hand_cards if value_of(card)), key=value_of, reverse=True)
    if suit := _MAKES_SUIT.get(key):
        others = sorted((card for card in cards if card.suit != suit), key=lambda card: suits[card.suit or ""])
        return others if suits[suit] >= max(suits.values(), default=0) else []
    plain = [card for card in cards if not card.enhancement and not card.seal]
    plain.sort(key=lambda card: -suits[card.suit or ""])
    return plain[::-1] if key in ("c_hanged_man", "c_lovers", "c_chariot", "c_devil") else plain
