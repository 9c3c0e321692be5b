"""The fold over (state, move, next state)."""

from collections.abc import Sequence

from shared_scoring.actions import PEEK, Act, BadAction, parse_act
from shared_scoring.checks import blinds, goods, hand, header, money, moves, rounds, shop, unsettled
from shared_scoring.checks.bookkeeping import anticipate, new_ledger, record
from shared_scoring.checks.contents import check_contents
from shared_scoring.checks.findings import Impossible
from shared_scoring.checks.opening import check_opening
from shared_scoring.checks.step import IDLE, Step
from shared_scoring.facts import Facts
from shared_scoring.phases import BLIND_SELECT, GAME_OVER
from shared_scoring.transcript import Move, Transcript
from shared_scoring.verdict import Flag, Refusal

_STEP_CHECKS = (
    moves.check_phase,
    rounds.check_round_end,
    blinds.check_order,
    rounds.check_chips,
    rounds.check_counters,
    goods.check_vouchers,
    money.check_money,
    goods.check_jokers,
    goods.check_consumables,
    goods.check_levels,
    hand.check_hand,
    shop.check_shop,
)

# Evalatro's codes for a move that it stopped itself. Any other refusal may be a time-out of a move that took effect.
_NEVER_SENT = ("BAD_ARGS", "UNKNOWN_TOOL")


def check_transcript(transcript: Transcript, states: Sequence[Facts]) -> Refusal | list[Flag]:
    """The first thing that no real game can do, or else the flags raised on the way."""
    config, index = transcript.config, None
    try:
        header.check_header(transcript)
        seen = list(transcript.states())
        index = 0
        header.check_same_game(config, seen[0], "the state's")
        fold = Fold(config.deck, config.stake, states[0])
        for index, move in enumerate(transcript.moves):
            header.check_usage(move)
            if index + 1 < len(states):
                header.check_same_game(config, seen[index + 1], "the next state's")
            fold.advance(index, move, states[index + 1] if index + 1 < len(states) else None)
    except Impossible as finding:
        return Refusal(finding.code, index, finding.subject, finding.expected, finding.seen)
    return fold.flags


def check_step(step: Step) -> None:
    moves.check_move(step)
    anticipate(step)
    for check in _STEP_CHECKS:
        check(step)


class Fold:
    def __init__(self, deck: str, stake: str, opening: Facts) -> None:
        self.ledger = new_ledger(deck, stake)
        self.flags: list[Flag] = []
        self.state = opening
        self.pending: Step | None = None  # a step whose result has not settled yet
        check_contents(opening, None)
        step = Step(opening, IDLE, opening, self.ledger)
        check_opening(step)
        blinds.check_blinds_shown(step)
        record(step)
        self._flag_doubts(0)

    def advance(self, index: int, move: Move, after: Facts | None) -> None:
        before = self.state
        if before.phase == GAME_OVER:
            raise Impossible("after_end", "moves after GAME_OVER", "none", move.tool)
        act = _act_of(move)
        if after is None:
            if not self.pending and not self._picks_unseen(act):
                moves.check_move(Step(before, act, before, self.ledger))
            return
        check_contents(after, before)
        if self.pending or self._picks_unseen(act):
            self._from_unsettled(index, act, after)
        elif move.refused and after != before:
            self._refused(move, after)
        else:
            self._step(before, act, after)
        self.state = after
        self._flag_doubts(index)

    def _step(self, before: Facts, act: Act, after: Facts) -> None:
        step = Step(before, act, after, self.ledger)
        if unsettled.is_unsettled(before, act, after):
            unsettled.check_unsettled(step)
            self.pending = step
        elif act is not IDLE or after != before:
            check_step(step)
            record(step)

    def _refused(self, move: Move, after: Facts) -> None:
        """Either an earlier move's effect landed during it, or it timed out and took effect all the same."""
        try:
            self._step(self.state, IDLE, after)
        except Impossible as change:
            self.ledger.doubts.clear()
            try:
                if (move.illegal or "").startswith(_NEVER_SENT):
                    raise
                act = parse_act(move.tool, move.args)
                if self._picks_unseen(act):
                    unsettled.check_blind_step(self.state, act, after, self.ledger)
                else:
                    self._step(self.state, act, after)
            except (Impossible, BadAction):
                subject = f"a refused move changed {change.subject.removesuffix(' after idle')}"
                raise Impossible("refused_move_changed", subject, change.expected, change.seen) from None

    def _picks_unseen(self, act: Act) -> bool:
        """A tag's pack opens after the reply to `skip`, and can be picked from without having been seen."""
        return act.tool == "pack_pick" and self.state.phase == BLIND_SELECT and self.ledger.pack_tags > 0

    def _from_unsettled(self, index: int, act: Act, after: Facts) -> None:
        pending, self.pending = self.pending, None
        if pending and act is IDLE:
            self._step(pending.before, pending.act, after)
            return
        before = unsettled.settle(pending, self.state, act) if pending else self.state
        unsettled.check_blind_step(before, act, after, self.ledger)
        self.flags.append(Flag("unsettled_state", index, f"{act.tool} was made from a state that had not settled"))

    def _flag_doubts(self, index: int) -> None:
        if doubts := self.ledger.doubts:
            self.flags.append(Flag("unconfirmed_rule", index, f"{doubts[0].code}: {doubts[0]}"))
            doubts.clear()


def _act_of(move: Move) -> Act:
    if move.refused or move.tool == PEEK:
        return IDLE
    try:
        return parse_act(move.tool, move.args)
    except BadAction as error:
        raise Impossible("bad_action", "a move that the game accepted", "a well-formed action", error) from None
