"""Why a move was illegal. It is read from the position, since each client and game words its refusals differently."""

from collections.abc import Sequence

from shared_scoring.actions import ACTIONS, Act, BadAction, parse_act
from shared_scoring.catalog.cards import MAX_SELECTED
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.game.cards import Item
from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position, Stock
from shared_scoring.phases import PACK
from shared_scoring.referee.refused import NO_ACTION
from shared_scoring.review.money import payment_for
from shared_scoring.transcript.schema import Move

_WITH_RULES_OF_THEIR_OWN = ("use_consumable", "pack_pick", "shop_sell", "skip_blind")


def illegal_cause(run: Position, move: Move) -> str:
    """Return why a move was illegal, as a key of `results.ILLEGAL_CAUSES`."""
    if move.tool in NO_ACTION:
        return "no_move"
    try:
        act = parse_act(move.tool, move.args)
    except BadAction as error:
        return "unknown_tool" if error.code == "UNKNOWN_TOOL" else "bad_arguments"
    # Before release 0.7.0, and in Evalatro, a pack offered no rearrangement.
    not_offered = run.phase == PACK and act.tool != "pack_pick" and act.tool not in move.state.legal_actions
    if not_offered or run.phase not in ACTIONS[act.tool].phases:
        return "wrong_phase"
    if act.tool == "discard" and run.round.discards_left <= 0:
        return "no_discards"
    row, index = _named(run, act)
    if index is not None and not 0 <= index < len(row):
        return "bad_index"
    item, payment = None if index is None else row[index], payment_for(run, act)
    if payment and not run.can_afford(payment.dollars):
        return "no_money"
    if item and act.card is not None and _lacks_room(run, act, item):
        return "no_room"
    return _fault_in_cards(run, act, item) or ("not_allowed" if act.tool in _WITH_RULES_OF_THEIR_OWN else "other")


def _named(run: Position, act: Act) -> tuple[Sequence[Item], int | None]:
    """Return the row in which a move names one thing, and its index."""
    shop = run.shop or Stock()
    rows: list[tuple[Sequence[Item], int | None]] = [
        (run.pack.cards if run.pack else shop.cards, act.card),
        (shop.vouchers, act.voucher),
        (shop.packs, act.pack),
        (run.jokers, act.joker),
        (run.consumables, act.consumable),
    ]
    return next(((row, index) for row, index in rows if index is not None), ((), None))


def _lacks_room(run: Position, act: Act, item: Item) -> bool:
    if isinstance(item, Joker):
        return run.joker_room <= 0
    return act.tool == "shop_buy" and item.key in CONSUMABLES and run.consumable_room <= 0


def _fault_in_cards(run: Position, act: Act, item: Item | None) -> str | None:
    if ACTIONS[act.tool].method == "rearrange":
        size = len(getattr(run, act.tool.removeprefix("rearrange_")))
        return None if sorted(act.order) == list(range(size)) else "bad_selection"
    chosen, forced = act.cards or act.targets, None
    if act.tool in ("play_hand", "discard"):
        sizes, forced = range(1, MAX_SELECTED + 1), run.round.forced_card
    elif act.tool in ("use_consumable", "pack_pick") and item and item.key in CONSUMABLES and run.hand:
        sizes = CONSUMABLES[item.key].targets or range(0)
    else:
        return None
    if not sizes:
        return None
    if not all(0 <= index < len(run.hand) for index in chosen):
        return "bad_index"
    lacks_forced = forced and forced in run.hand and run.hand.index(forced) not in chosen
    return "bad_selection" if len(chosen) not in sizes or len(set(chosen)) < len(chosen) or lacks_forced else None
