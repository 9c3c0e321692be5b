"""What a player may see of a run on the engine: `observe(game_state(run))`, without making the whole report.

Most of a state repeats an earlier one. So a card or a row of blinds is reported and observed only when it is first met,
and is then kept under everything that its report depends on. These parts are frozen, so states can share them.
"""

from collections.abc import Hashable, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import TypeVar

from msgspec.structs import replace

from shared_scoring import observe
from shared_scoring.catalog.blinds import STAGES
from shared_scoring.catalog.cards import HANDS
from shared_scoring.game import view
from shared_scoring.game.cards import Booster, Item, PlayingCard
from shared_scoring.game.position import Position
from shared_scoring.game.view import current_values
from shared_scoring.phases import PACK, SHOP
from shared_scoring.transcript.schema import Blinds, Card, Chips, Pack, PokerHand, Shop, State

T = TypeVar("T")
_Kept = dict[Hashable, Card]

_MOST_KEPT = 4_096
_BLINDS: dict[Hashable, Blinds] = {}

# A mark that `view.card_report` comes to read belongs here too.
_SHOWN = ("key", "enhancement", "edition", "seal", "debuffed", "face_down", "free", "value_gained")
_of_playing_card = attrgetter(*_SHOWN, "extra_chips")
_of_other_item = attrgetter(*_SHOWN, "eternal", "rental", "perishable", "priced_as_new")


def observe_run(run: Position, deck_cards: str | None = None) -> State:
    """Return the player's state of a run."""
    phase, counters, blinds = run.phase, run.round, _blinds(run)
    blind, order, kept = observe.blind_at_hand(blinds), run.hand_order, _cards_kept(run.luck, *run.pricing)
    shop = pack = None
    if phase == SHOP and (stock := run.shop):
        shop = Shop(_cards(run, stock.cards, kept), _cards(run, stock.vouchers, kept), _cards(run, stock.packs, kept))
    elif phase == PACK and run.pack:
        pack = Pack(_cards(run, run.pack.cards, kept))
    return State(
        state=phase,
        ante=run.ante,
        round=run.round_number,
        money=int(run.money),
        deck=run.deck.key,
        stake=run.stake.key,
        seed=run.seed,
        won=run.won,
        blind=blind,
        blinds=blinds,
        score=Chips(view.reported(counters.chips), blind.score),
        hands_left=counters.hands_left,
        discards_left=counters.discards_left,
        reroll_cost=counters.reroll_cost,
        used_vouchers=dict.fromkeys(run.vouchers, "") or (),
        hand_cards=_cards(run, run.hand, kept),
        jokers=_cards(run, run.jokers, kept),
        consumables=_cards(run, run.consumables, kept),
        shop=shop,
        pack=pack,
        poker_hands=_poker_hands(order, tuple(run.levels.values()), tuple(run.plays.values())),
        legal_actions=observe.legal_actions(phase, blind is blinds.boss, counters.discards_left > 0),
        joker_slots=run.joker_slots,
        consumable_slots=run.consumable_slots,
        deck_cards=deck_cards,
    )


def deck_of_run(run: Position) -> str:
    """List the deck's cards, as `deck_of(game_state(run))` does."""
    entries = [
        _deck_entry(card.key, card.enhancement, card.edition, card.seal)
        if card.enhancement or card.edition or card.seal
        else card.key
        for card in run.pile + run.hand
    ]
    entries.sort()
    return " ".join(entries)


_deck_entry = cache(observe.deck_entry)


@lru_cache(maxsize=8)
def _cards_kept(luck: int, discount: int, astronomer: bool) -> _Kept:
    """Return the cache of cards for a run's luck and pricing, which have a say in every card's report."""
    return {}


def _cards(run: Position, row: Sequence[Item], kept: _Kept) -> tuple[Card, ...]:
    cards, forced = [], run.round.forced_card
    for index, item in enumerate(row):
        key: Hashable
        if not isinstance(item, PlayingCard):
            key = _of_other_item(item), current_values(run, item), isinstance(item, Booster) and item.artwork
        elif item is forced:
            key = _of_playing_card(item), "forced"
        else:
            key = _of_playing_card(item)
        card = kept.get(key) or _keep(kept, key, observe.card_of(0, view.card_report(run, item, run.pricing)))
        cards.append(replace(card, index=index) if index else card)
    return tuple(cards)


def _blinds(run: Position) -> Blinds:
    small, big, boss = run.blinds
    terms = run.ante, run.deck.key, run.stake.key, run.luck, run.most_played
    key = terms, small.key, big.key, boss.key, *run.statuses, *run.blind_tags, *run.orbital_hands.get(run.ante, ())
    return _BLINDS.get(key) or _keep(
        _BLINDS, key, Blinds(*[observe.blind_of(view.blind_report(run, stage)) for stage in range(len(STAGES))])
    )


@lru_cache(maxsize=256)
def _poker_hands(order: tuple[str, ...], levels: tuple[int, ...], plays: tuple[int, ...]) -> tuple[PokerHand, ...]:
    """Return the poker hands in `order`. `levels` and `plays` are in the catalogue's order."""
    hands = dict(zip(HANDS, map(_poker_hand, HANDS, levels, plays), strict=True))
    return tuple(map(hands.__getitem__, order))


@lru_cache(maxsize=_MOST_KEPT)
def _poker_hand(name: str, level: int, played: int) -> PokerHand:
    return PokerHand(name, level, *HANDS[name].at_level(level), played)


def _keep(kept: dict[Hashable, T], key: Hashable, part: T) -> T:
    if len(kept) >= _MOST_KEPT:
        kept.clear()
    kept[key] = part
    return part
