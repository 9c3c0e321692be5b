"""Why a game was lost: every cause that it shows, and which of them leads."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position
from shared_scoring.review.results import LeftUnused, LossCause, LossCode, PlayReview
from shared_scoring.text.formatting import counted

IDLE_MONEY = 25  # more than this earns no interest, without a voucher
SPARE_MONEY = 10  # enough for any common or uncommon joker


class ShopExit(NamedTuple):
    """What a player still had on leaving a shop."""

    move: int
    money: int
    empty_slots: int
    passed_joker: bool  # one was on offer that it had the money and the room for


def shop_exit(run: Position, move: int) -> ShopExit:
    """Note what the player has as it leaves the shop."""
    offered = run.shop.cards if run.shop else ()
    affordable = any(isinstance(card, Joker) and run.price(card) <= run.money for card in offered)
    return ShopExit(move, run.money, max(0, run.joker_room), affordable and run.joker_room > 0)


def causes_of_loss(
    run: Position, plays: Sequence[PlayReview], shop: ShopExit | None, unused: LeftUnused, last_move: int
) -> tuple[LossCause, ...]:
    """Return why a game was lost to a blind, the leading cause first. `run` is its end, and `shop` its last."""
    last_round = plays[len(plays) - run.round.hands_played :]
    shortfall = run.target - run.round.chips
    discards = _unused(last_move, "unused_discards", unused.discards, "discard")
    never_discarded = not run.round.discards_used
    judged = [play.mistake for play in plays if play.judgement != "not_judged"]
    causes = (
        *_weak_plays(last_round, shortfall, habitual=2 * sum(judged) > len(judged)),
        *_thrown_game(last_round),
        *(discards if never_discarded else ()),
        *_unspent_money(shop),
        *(() if never_discarded else discards),
        *_unused(last_move, "unused_consumables", len(unused.consumables), "consumable"),
    )
    message = f"It fell {shortfall:,.0f} chips short of {run.blinds[run.stage].name}."
    return causes or (LossCause(code="outscored", move=last_move, message=message),)


def _weak_plays(last_round: Sequence[PlayReview], shortfall: float, *, habitual: bool) -> Iterator[LossCause]:
    """Yield weak play as a cause. A thrown last hand is one of its own, so it counts here only beside other
    mistakes.
    """
    mistakes = [play for play in last_round if play.mistake]
    left = sum(play.chips_left for play in mistakes)
    if (left >= shortfall or habitual) and any(play.judgement != "thrown_game" for play in mistakes):
        message = f"Its last round left {left:,.0f} chips on the table, and fell {shortfall:,.0f} short."
        yield LossCause(code="weak_plays", move=max(mistakes, key=lambda play: play.chips_left).move, message=message)


def _thrown_game(last_round: Sequence[PlayReview]) -> Iterator[LossCause]:
    for play in last_round:
        if play.judgement == "thrown_game":
            held = f"{play.best_hand} worth {play.best_chips:,.0f}"
            message = (
                f"Its last hand needed {play.needed:,.0f} chips. It held {held}, and played for {play.chips:,.0f}."
            )
            yield LossCause(code="thrown_game", move=play.move, message=message)


def _unspent_money(shop: ShopExit | None) -> Iterator[LossCause]:
    if shop and (shop.money >= IDLE_MONEY or shop.passed_joker or (shop.empty_slots and shop.money >= SPARE_MONEY)):
        slots = f" and {counted(shop.empty_slots, 'empty joker slot')}" if shop.empty_slots else ""
        yield LossCause(
            code="unspent_money", move=shop.move, message=f"It left its last shop with ${shop.money}{slots}."
        )


def _unused(move: int, code: LossCode, count: int, thing: str) -> list[LossCause]:
    return [LossCause(code=code, move=move, message=f"It lost with {counted(count, thing)} unused.")] if count else []
