"""The phase table, and the indices that a move names."""

from collections.abc import Sized

from shared_scoring.actions import ACTIONS, Act
from shared_scoring.catalog.blinds import BOSS_STAGE, CURRENT
from shared_scoring.catalog.cards import MAX_SELECTED
from shared_scoring.checks.findings import Impossible, between
from shared_scoring.checks.step import IDLE, Ledger, Step
from shared_scoring.phases import BLIND_SELECT, GAME_OVER, HAND, PACK, ROUND_EVAL, SHOP
from shared_scoring.transcript.facts import Facts

# Where each move leads. One that is not listed leaves the phase as it was.
LEADS_TO = {
    "select_blind": (HAND,),
    "play_hand": (HAND, ROUND_EVAL, GAME_OVER),
    "cash_out": (SHOP,),
    "next_round": (BLIND_SELECT,),
}

# These can end a round too, by emptying the hand and the pile, or by disabling a boss whose lower target is met.
CAN_END_ROUND = ("discard", "use_consumable", "shop_sell")

_AREA_OF = {"voucher": "shop_vouchers", "pack": "shop_packs", "joker": "jokers", "consumable": "consumables"}


def check_move(step: Step) -> None:
    """Check that the move could be made in the state before it."""
    if step.act is IDLE:
        return
    act, before, action = step.act, step.before, ACTIONS[step.tool]
    check_move_phase(act, before, step.ledger)
    if act.tool in ("play_hand", "discard"):
        _check_selection(step, act.cards, range(1, MAX_SELECTED + 1))
    elif action.method == "rearrange":
        size = len(getattr(before, act.tool.removeprefix("rearrange_")))
        if sorted(act.order) != list(range(size)):
            raise Impossible("bad_index", "order", f"each of {size} indices once", list(act.order))
    elif action.arguments:
        for name, area in (*_AREA_OF.items(), ("card", "pack" if act.tool == "pack_pick" else "shop_cards")):
            if (index := getattr(act, name)) is not None:
                _check_index(area, index, getattr(before, area))
        # balatrobot ignores the targets of a card that takes none.
        if (used := step.used) and used.targets:
            _check_selection(step, act.cards or act.targets, used.targets)


def check_move_phase(act: Act, before: Facts, ledger: Ledger) -> None:
    """Check that the move is allowed in this phase and at this blind, whatever its indices."""
    action = ACTIONS[act.tool]
    if before.phase not in action.phases and before.phase not in action.also_in:
        raise Impossible("wrong_phase", f"the phase for {act.tool}", " or ".join(action.phases), before.phase)
    if act.tool == "skip_blind" and ledger.stage == BOSS_STAGE:
        raise Impossible("blind_order", "the blind skipped", "a Small or Big Blind", "the boss")
    if act.tool == "pack_pick" and not ledger.pack_from_shop and ledger.tag_picks <= 0:
        raise Impossible("wrong_phase", "picks from the packs of tags", "no more than they allow", "one more")


def names_a_card_twice(act: Act) -> bool:
    named = act.cards or act.targets  # no action has both
    return len(named) > 1 and len({*named}) < len(named)


def check_phase(step: Step) -> None:
    """Check that the move leads to the phase after it."""
    allowed = _next_phases(step)
    if step.after.phase not in allowed:
        raise Impossible("wrong_phase", f"the phase after {step.tool}", " or ".join(allowed), step.after.phase)


def _next_phases(step: Step) -> tuple[str, ...]:
    ledger, phase = step.ledger, step.before.phase
    if step.tool == "pack_pick":
        closed = SHOP if ledger.pack_from_shop else BLIND_SELECT
        if not ledger.pack_from_shop:
            # A tag's pack: it may have two picks, another tag's may follow, and a hasty select may have got in first.
            return (PACK, HAND if ledger.statuses[ledger.stage] == CURRENT else closed)
        if ledger.picks_left is None:
            return (PACK, closed)
        return (PACK,) if ledger.picks_left > 1 and not step.act.skip else (closed,)
    if step.tool == "shop_buy" and step.act.pack is not None:
        return (PACK,)
    allowed = LEADS_TO.get(step.tool, (phase,))
    if phase == HAND and (step.tool in CAN_END_ROUND or step.just_sold("j_luchador")):
        return (HAND, ROUND_EVAL, GAME_OVER)
    if ledger.pack_tags and (phase == BLIND_SELECT or step.tool == "next_round" or step.act is IDLE):
        return (*allowed, PACK)
    return allowed


def _check_selection(step: Step, indices: tuple[int, ...], sizes: range) -> None:
    if len(indices) not in sizes:
        raise Impossible("bad_index", "the number of cards chosen", between(sizes[0], sizes[-1]), len(indices))
    for index in indices:
        _check_index("hand", index, step.before.hand)
    if len(set(indices)) != len(indices):  # balatrobot is believed to let these through, deselecting the card
        step.breach(Impossible("bad_index", "the cards chosen", "each once", list(indices)), confirmed=False)


def _check_index(area: str, index: int, cards: Sized) -> None:
    if not 0 <= index < len(cards):
        wanted = between(0, len(cards) - 1) if len(cards) else "none, as it is empty"
        raise Impossible("bad_index", f"an index into {area}", wanted, index)
