"""Plays the round that lost a game again, on the same deal, with one thing done differently.

Nothing here chooses a card by looking ahead: the moves are the player's own, or those of the `greedy` baseline.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy, deepcopy
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from shared_scoring.actions import Act, parse_act
from shared_scoring.baselines import greedy
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.game import Game, IllegalMove, shop
from shared_scoring.game.cards import Item
from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position
from shared_scoring.game.view import game_state
from shared_scoring.observe import observe
from shared_scoring.phases import HAND, ROUND_EVAL

_MOST_OFFERS = 12  # the latest that are tried, which bounds the work


class Fork(NamedTuple):
    """The game just before a move, and the moves that took effect from that one on."""

    move: int
    game: Game
    acts: list[Act]


class Offer(NamedTuple):
    """A joker that a player left in a shop, though it had the money and the room for it."""

    move: int  # the one that left the shop
    joker: Joker
    price: int
    money: int


def fork_at(game: Game, move: int) -> Fork:
    """Copy a game as it stands, without the hook through which a replay watches it."""
    unwatched = copy(game)
    unwatched.run, unwatched.explain, unwatched.last_play = copy(game.run), False, None
    unwatched.run.before_late_effect = _unwatched
    return Fork(move, unwatched.copy(), [])


def _unwatched() -> None:
    """Do nothing. A lambda would not do, since a position must pickle."""


def offers_left(run: Position, move: int) -> list[Offer]:
    """List the jokers that a player passes over by leaving the shop now."""
    jokers = [card for card in run.shop.cards if isinstance(card, Joker)] if run.shop and run.joker_room > 0 else []
    return [Offer(move, copy(it), run.price(it), run.money) for it in jokers if run.price(it) <= run.money]


def saving_jokers(last_shop: Fork, offers: Sequence[Offer]) -> list[Offer]:
    """Return jokers with which the same moves beat the blind, or none. The one that adds most is taken each time."""
    taken: list[Offer] = []
    chips, offers = _with_jokers(last_shop, taken).round.chips, offers[-_MOST_OFFERS:]
    while len(taken) < last_shop.game.run.joker_room:
        held = {offer.joker.key for offer in taken}
        baskets = [[*taken, offer] for offer in offers if offer.joker.key not in held]
        tried = [(_with_jokers(last_shop, basket), basket) for basket in baskets if _affordable(basket)]
        if not tried:
            break
        run, taken = max(tried, key=lambda each: (_survived(each[0]), each[0].round.chips))
        if _survived(run):
            return taken
        if run.round.chips <= chips:
            break
        chips = run.round.chips
    return []


def _affordable(basket: Iterable[Offer]) -> bool:
    in_order = sorted(basket, key=lambda offer: offer.move)
    totals = accumulate(offer.price for offer in in_order)
    return all(total <= offer.money for total, offer in zip(totals, in_order, strict=True))


def _with_jokers(last_shop: Fork, basket: Iterable[Offer]) -> Position:
    game = last_shop.game.copy()
    for offer in basket:
        game.run.money -= offer.price
        shop.take(game.run, deepcopy(offer.joker))
    return _repeat(game, last_shop.acts)


def saved_by_using(play: Fork, consumable: Item) -> bool:
    """Tell whether the same moves beat the blind once a consumable is used before this play, on its cards."""
    game, held = play.game.copy(), [card.id for card in play.game.run.consumables]
    if consumable.id not in held:
        return False
    targets = play.acts[0].cards[: max(CONSUMABLES[consumable.key].targets or (), default=0)]
    try:
        game.apply(Act("use_consumable", consumable=held.index(consumable.id), cards=targets))
    except IllegalMove:
        return False
    return _survived(_repeat(game, play.acts))


def saved_by_playing_on(play: Fork, most_discards: int, first: tuple[int, ...] | None = None) -> int | None:
    """Let `greedy` finish the round, after playing the cards `first` if they are given.

    Return the round's number of discards if that beats the blind, and otherwise None. It keeps to `most_discards`.
    """
    game = play.game.copy()
    run = game.run
    if first:
        game.apply(Act("play_hand", cards=first))
    while run.phase == HAND:
        discards = max(0, min(run.round.discards_left, most_discards - run.round.discards_used))
        allowed = ("play_hand", "discard") if discards else ("play_hand",)
        decision = greedy.choose(replace(observe(game_state(run)), legal_actions=allowed, discards_left=discards))
        if not decision:
            return None
        game.apply(parse_act(decision.tool, decision.args))
    return run.round.discards_used if _survived(run) else None


def _repeat(game: Game, acts: Iterable[Act]) -> Position:
    """Make the player's moves again until the round ends. One that the change has made illegal is left out."""
    run = game.run
    for act in acts:
        if _survived(run):
            break
        added = range(len(act.order), len(run.jokers)) if act.tool == "rearrange_jokers" else ()
        with suppress(IllegalMove):
            game.apply(Act(act.tool, order=(*act.order, *added)) if added else act)
    return run


def _survived(run: Position) -> bool:
    return run.phase == ROUND_EVAL
