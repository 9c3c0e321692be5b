"""Where a game's money came from and went, and the jokers that it bought."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from shared_scoring.actions import Act
from shared_scoring.catalog.items import name_of
from shared_scoring.game.cards import Item, PlayingCard
from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position
from shared_scoring.review.results import AnteMoney, JokerTrade, Spending


class Payment(NamedTuple):
    """Dollars spent, and on what."""

    kind: Spending
    dollars: int


class MoneyMove(NamedTuple):
    """The money before and after one move, and what the move paid."""

    ante: int  # the highest so far, since a voucher can turn it back
    before: int
    after: int
    payment: Payment | None


def payment_for(run: Position, act: Act) -> Payment | None:
    """Return what a move is about to pay, if it is made."""
    if act.tool == "shop_reroll":
        return Payment("rerolls", run.round.reroll_cost)
    if not (item := _bought(run, act)):
        return None
    kind: Spending = (
        "jokers" if isinstance(item, Joker) else "cards" if isinstance(item, PlayingCard) else "consumables"
    )
    return Payment(kind if act.card is not None else "packs" if act.voucher is None else "vouchers", run.price(item))


def trade_in(run: Position, move: int, act: Act) -> JokerTrade | None:
    """Return the joker that a move is about to buy, pick or sell."""
    action: Literal["bought", "picked", "sold"]
    if isinstance(item := _bought(run, act), Joker):
        action, dollars = "bought", run.price(item)
    elif act.tool == "pack_pick" and run.pack and isinstance(item := _at(run.pack.cards, act.card), Joker):
        action, dollars = "picked", 0
    elif act.tool == "shop_sell" and (item := _at(run.jokers, act.joker)):
        action, dollars = "sold", run.sell_value(item)
    else:
        return None
    return JokerTrade(move=move, ante=run.ante, action=action, key=item.key, name=name_of(item.key), dollars=dollars)


def money_by_ante(moves: Sequence[MoneyMove]) -> tuple[AnteMoney, ...]:
    """Add up what each ante earned, spent and lost."""
    return tuple(_ante_money(ante, list(group)) for ante, group in groupby(moves, lambda move: move.ante))


def spending(moves: Sequence[MoneyMove]) -> dict[Spending, int]:
    """Add up the payments by kind, the largest first."""
    spent: Counter[Spending] = Counter()
    for move in moves:
        if move.payment:
            spent[move.payment.kind] += move.payment.dollars
    return dict((+spent).most_common())


def _ante_money(ante: int, moves: list[MoneyMove]) -> AnteMoney:
    changes = [move.after - move.before + (move.payment.dollars if move.payment else 0) for move in moves]
    earned, lost = sum(max(0, change) for change in changes), sum(max(0, -change) for change in changes)
    return AnteMoney(
        ante=ante, start=moves[0].before, earned=earned, spent=spending(moves), lost=lost, end=moves[-1].after
    )


def _bought(run: Position, act: Act) -> Item | None:
    if act.tool != "shop_buy" or not (shop := run.shop):
        return None
    return _at(shop.cards, act.card) or _at(shop.vouchers, act.voucher) or _at(shop.packs, act.pack)


def _at(row: Sequence[Item], index: int | None) -> Item | None:
    return row[index] if index is not None and 0 <= index < len(row) else None
