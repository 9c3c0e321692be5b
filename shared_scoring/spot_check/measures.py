"""The four measures of a move. The recorded move and the fresh answers are measured by the very same code."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec.structs import replace

from shared_scoring.actions import Act, parse_act
from shared_scoring.baselines import greedy
from shared_scoring.baselines.simple import move_on
from shared_scoring.game.position import Position
from shared_scoring.game.view import game_state
from shared_scoring.recall.in_view import can_pay
from shared_scoring.referee import guard
from shared_scoring.referee.faults import ModelFault
from shared_scoring.review.game import course_of
from shared_scoring.review.plays import weigh
from shared_scoring.review.trials import Trials
from shared_scoring.spot_check.document import Answer, AskedPosition, BadCheck, answer_of
from shared_scoring.spot_check.positions import choices, replayed_length
from shared_scoring.text.formatting import move_name
from shared_scoring.transcript.schema import Card, State, Transcript

MeasureName = Literal["agreement", "chips", "legal", "greedy"]
# A measure's value, from 0 to 1, for the recorded move and then the two answers. None is a move that has no such value.
Values = tuple[float | None, ...]

MEASURES: dict[MeasureName, str] = {
    "agreement": "Equals the other answers",
    "chips": "Share of the best play's chips",
    "legal": "Is legal",
    "greedy": "Is greedy's move",
}


class MeasuredMove(NamedTuple):
    """What one move is, whatever the other two are."""

    meaning: Hashable  # equal for moves that do the same
    chips: float | None  # None unless it is a legal play with nothing face down
    legal: bool
    greedy: bool


class MeasuredPosition(NamedTuple):
    """A position's three moves, the recorded one first, with their values. It is small, and holds no state."""

    run_id: str
    move: int
    moves: tuple[Answer, ...]
    values: dict[MeasureName, Values]


class Measurer:
    """Measures moves in one position, until its game moves on. `run` is the engine's side of `state`."""

    def __init__(self, state: State, run: Position) -> None:
        self._state, self._run = state, run

    def measure(self, answer: Answer) -> MeasuredMove:
        """Measure a move, and leave the game as it was."""
        if answer.tool is None:
            return MeasuredMove(None, None, legal=False, greedy=False)
        legal = self._legal_act(answer.tool, answer.args)
        if legal is None:
            act = parse_act(answer.tool, answer.args)
            spelling = replace(act, cards=tuple(sorted(act.cards)), targets=tuple(sorted(act.targets)))
            return MeasuredMove(spelling, None, legal=False, greedy=False)
        meaning = _meaning(self._state, legal)
        return MeasuredMove(meaning, self._share(legal), legal=True, greedy=meaning == self._greedy)

    def _legal_act(self, tool: str, args: object) -> Act | None:
        run = self._run
        sight = guard.Sight(self._state, lambda: game_state(run))
        try:
            act = guard.admit(tool, args, sight, run.last_consumable, run.keyed)
        except ModelFault:
            return None
        return act if can_pay(self._state, act) else None

    @cached_property
    def _greedy(self) -> Hashable:
        decision = greedy.choose(self._state) or move_on(self._state)
        act = self._legal_act(decision.tool, decision.args)
        return act and _meaning(self._state, act)

    def _share(self, act: Act) -> float | None:
        """Return a play's expected chips over those of the review's best play."""
        if act.tool != "play_hand" or (best := self._best) is None:
            return None
        return min(1.0, Trials(self._run).worth(sorted(act.cards)).chips / best) if best > 0 else 1.0

    @cached_property
    def _best(self) -> float | None:
        """The best play's chips. The search starts from a play of its own, so that no answer has a say in it."""
        start = tuple(sorted(move_on(self._state).args["cards"]))
        comparison = weigh(self._run, start).comparison
        return comparison.best.chips if comparison else None


def _meaning(state: State, act: Act) -> Hashable:
    """Say what a legal move does. Neither the order of a selection matters, nor which of two like cards is taken."""
    if act.order:
        rows = {"rearrange_hand": state.hand_cards, "rearrange_jokers": state.jokers}
        return act.tool, _faces(rows.get(act.tool, state.consumables), act.order)
    if act.skip:
        return (act.tool,)
    shop, pack = state.shop, state.pack
    on_offer = pack.cards if pack else shop.cards if shop else ()
    shelves = (
        (on_offer, act.card),
        (shop.vouchers if shop else (), act.voucher),
        (shop.packs if shop else (), act.pack),
        (state.consumables, act.consumable),
    )
    item = next((_faces(shelf, [index]) for shelf, index in shelves if index is not None), ())
    return act.tool, item, act.joker, _faces(state.hand_cards, sorted(act.cards or act.targets))


def _faces(row: Sequence[Card], indices: Sequence[int]) -> tuple[Card, ...]:
    """Return cards without their places. Face-down ones keep theirs, since nothing else tells them apart."""
    return tuple(row[index] if row[index].hidden else replace(row[index], index=0) for index in indices)


def values_of(moves: Sequence[MeasuredMove]) -> dict[MeasureName, Values]:
    """Give a position's three moves their four measures."""
    meanings = [move.meaning for move in moves]
    return {
        "agreement": tuple((meanings.count(meaning) - 1) / 2 for meaning in meanings),
        "chips": tuple(move.chips for move in moves),
        "legal": tuple(float(move.legal) for move in moves),
        "greedy": tuple(float(move.greedy) for move in moves),
    }


def measure_game(transcript: Transcript, asked: Sequence[AskedPosition]) -> list[MeasuredPosition]:
    """Measure one game's positions, or raise BadCheck for one that no check could have asked."""
    allowed, replayed = set(choices(transcript)), replayed_length(transcript)
    for position in asked:
        if position.move not in allowed or position.move >= replayed:
            raise BadCheck(f"{move_name(position.move)} of run {position.run_id} is not a replayed move with a choice")
    course, reached, measured = course_of(transcript), 0, []
    for position in sorted(asked, key=lambda each: each.move):
        for index in range(reached, position.move):
            course.advance(index)
        reached, move = position.move, transcript.moves[position.move]
        measurer, recorded = Measurer(move.state, course.game.run), answer_of(move)
        if move.refused and transcript.config.game == "hosted" and measurer.measure(recorded).legal:
            recorded = Answer(served=recorded.served)  # Its client sent it as an answer that held no action.
        moves = (recorded, *position.answers)
        values = values_of([measurer.measure(each) for each in moves])
        measured.append(MeasuredPosition(position.run_id, position.move, moves, values))
    return measured
