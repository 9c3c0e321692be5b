"""Walks a transcript one (state, move, next state) at a time, and runs every check on each step."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from shared_scoring.actions import PEEK, Act, BadAction, act_or_none, parse_act
from shared_scoring.checks import blinds, goods, hand, header, money, moves, rounds, shop, unsettled
from shared_scoring.checks.bookkeeping import anticipate, new_ledger, record
from shared_scoring.checks.contents import check_contents, shows_a_mod
from shared_scoring.checks.findings import Impossible
from shared_scoring.checks.header import check_opening
from shared_scoring.checks.step import IDLE, Ledger, Step
from shared_scoring.checks.unsettled import Pending
from shared_scoring.phases import BLIND_SELECT, GAME_OVER
from shared_scoring.text.differences import Cause
from shared_scoring.transcript.facts import Facts
from shared_scoring.transcript.schema import Move, Transcript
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
_MOST_READINGS = 6


def check_transcript(
    transcript: Transcript, states: Sequence[Facts], reproduced: Iterable[Act] = ()
) -> Refusal | list[Flag]:
    """Return the first thing that no real game can do, or else the flags raised on the way.

    `reproduced` gives the game's first moves for as long as the engine reproduces them exactly. Those need no checking.
    It is read a move at a time, so the engine never runs past a refusal.
    """
    config, index, acts = transcript.config, None, iter(reproduced)
    try:
        header.check_header(transcript)
        seen = list(transcript.states())
        index = 0
        header.check_same_game(config, seen[0], "the state's")
        fold = Fold(config.deck, config.stake, states[0])
        for index, move in enumerate(transcript.moves):
            header.check_usage(move)
            if after := states[index + 1] if index + 1 < len(states) else None:
                header.check_same_game(config, seen[index + 1], "the next state's")
                if (act := next(acts, None)) and fold.pass_over(move, act, after):
                    continue
            acts = iter(())
            fold.advance(index, move, after)
    except Impossible as finding:
        modded = finding.code == "unknown_item" and index is not None and any(map(shows_a_mod, states[index:][:2]))
        cause: Cause | None = "other_mod" if modded else None
        return Refusal(finding.code, index, finding.subject, finding.expected, finding.seen, cause)
    return fold.flags


def check_step(step: Step) -> None:
    """Run every check on a step between two settled states."""
    moves.check_move(step)
    anticipate(step)
    for check in _STEP_CHECKS:
        check(step)


class Fold:
    """The checks' progress through one game.

    A refused move may have taken effect or not, and the next state does not always tell. So every reading of the
    transcript that is still possible is kept, and only the end of the last one refuses it.
    """

    def __init__(self, deck: str, stake: str, opening: Facts) -> None:
        check_contents(opening, None)
        reading = _Reading(new_ledger(deck, stake))
        step = Step(opening, IDLE, opening, reading.ledger)
        check_opening(step)
        blinds.check_blinds_shown(step)
        record(step)
        reading.flag_doubts(0)
        self.state, self._readings = opening, [reading]
        self._passed_over: list[tuple[Facts, Act, Facts]] = []  # and not yet in the ledger

    @property
    def flags(self) -> list[Flag]:
        """The flags of the reading that has fewest."""
        return min((reading.flags for reading in self._readings), key=len)

    def pass_over(self, move: Move, act: Act, after: Facts) -> bool:
        """Take the engine's word for a step, before any is checked. Return False if the checks must see it."""
        before = self.state
        if act.tool == PEEK:
            if before.phase == GAME_OVER or after != before or _timed_out(move, before, after):
                return False
        elif moves.names_a_card_twice(act):
            return False
        else:
            self._passed_over.append((before, act, after))
        self.state = after
        return True

    def _catch_up(self) -> None:
        """Enter the steps that were passed over. A game that is reproduced to its end never needs a ledger."""
        for before, act, after in self._passed_over:
            step = Step(before, act, after, self._readings[0].ledger)
            anticipate(step)
            record(step)
        self._passed_over.clear()

    def advance(self, index: int, move: Move, after: Facts | None) -> None:
        """Check one move under every reading, and raise Impossible if none survives it."""
        if self._passed_over:
            self._catch_up()
        before = self.state
        if before.phase == GAME_OVER:
            raise Impossible("after_end", "moves after GAME_OVER", "none", move.tool)
        act = _act_of(move)
        if after:
            check_contents(after, before)
            self.state = after
        timed_out = _timed_out(move, before, after)
        if len(self._readings) == 1 and not move.refused:
            self._readings[0].advance(index, before, act, after)
            return
        survivors: list[_Reading] = []
        findings: list[Impossible] = []
        for reading in self._readings:
            for each, tried in [(reading, act), *([(reading.copy(), timed_out)] if timed_out else [])]:
                try:
                    each.advance(index, before, tried, after)
                except Impossible as finding:
                    findings.append(finding)
                else:
                    survivors += [each] * (each not in survivors)
        if not survivors:
            raise _blamed_on_refusal(findings[0]) if move.refused else findings[0]
        self._readings = survivors[:_MOST_READINGS]


@dataclass(slots=True)
class _Reading:
    """One account of which refused moves took effect, with the ledger that follows from it."""

    ledger: Ledger
    pending: Pending | None = None
    flags: list[Flag] = field(default_factory=list, compare=False)

    def copy(self) -> "_Reading":
        return _Reading(self.ledger.copy(), self.pending, list(self.flags))

    def advance(self, index: int, before: Facts, act: Act, after: Facts | None) -> None:
        ledger = self.ledger
        if act is IDLE:
            if after and after != before:
                self._make(self.pending or Pending(before, act), after)
        elif self.pending:
            self._make_unseen(index, unsettled.settle(self.pending, before, act, after, ledger), after)
        elif move := unsettled.from_later_phase(before, act, after, ledger):
            self._make_unseen(index, move, after)
        else:
            spare = ledger.copy() if unsettled.cards_may_have_arrived(act, ledger) else None
            try:
                self._make(Pending(before, act), after)
            except Impossible as finding:
                if not spare or finding.code not in unsettled.SYMPTOMS:
                    raise
                self.ledger = spare
                self._make_unseen(index, unsettled.unseen(before, act, spare), after)
        self.flag_doubts(index)

    def flag_doubts(self, index: int) -> None:
        if doubts := self.ledger.doubts:
            self._flag("unconfirmed_rule", index, f"{doubts[0].code}: {doubts[0]}")
            doubts.clear()

    def _flag(self, code: str, index: int, message: str) -> None:
        if all(flag.code != code for flag in self.flags):
            self.flags.append(Flag(code, index, message))

    def _make_unseen(self, index: int, move: Pending, after: Facts | None) -> None:
        self._flag("unsettled_state", index, f"{move.act.tool} was made from a state that had not settled")
        if after:
            self._make(move, after)
        else:
            moves.check_move_phase(move.act, move.before, self.ledger)

    def _make(self, move: Pending, after: Facts | None) -> None:
        self.pending = None
        if not after:
            moves.check_move(Step(move.before, move.act, move.before, self.ledger))
        elif unsettled.is_unsettled(move.act, after):
            unsettled.check_glimpse(move, after, self.ledger)
            self.pending = move
        elif move.most:
            unsettled.check_unseen_step(move, after, self.ledger)
        else:
            step = Step(move.before, move.act, after, self.ledger)
            check_step(step)
            record(step)


def _timed_out(move: Move, before: Facts, after: Facts | None) -> Act | None:
    """Return a refused move's act, if it may have taken effect all the same. A tag's pack can come and go unseen."""
    if not move.illegal or not after or move.illegal.startswith(_NEVER_SENT):
        return None
    if after == before and (move.tool, before.phase) != ("pack_pick", BLIND_SELECT):
        return None
    return act_or_none(move.tool, move.args)


def _blamed_on_refusal(change: Impossible) -> Impossible:
    subject = f"a refused move changed {change.subject.removesuffix(' after idle')}"
    return Impossible("refused_move_changed", subject, change.expected, change.seen)


def _act_of(move: Move) -> Act:
    if move.refused or move.tool == PEEK:
        return IDLE
    try:
        return parse_act(move.tool, move.args)
    except BadAction as error:
        raise Impossible("bad_action", "a move that the game accepted", "a well-formed action", error) from None
