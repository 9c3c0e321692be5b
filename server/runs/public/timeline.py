"""The landmarks of a game. A place counts its states from 0: the one before each move, then the final one."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from shared_scoring.actions import Act
from shared_scoring.checks.unsettled import is_unsettled
from shared_scoring.phases import BLIND_SELECT, GAME_OVER, HAND, ROUND_EVAL, SHOP, TRANSIENT
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import Move, State, Transcript
from shared_scoring.verdict import Outcome

Result = Literal["beaten", "lost", "unfinished"]

_ENDINGS: dict[str, Result] = {ROUND_EVAL: "beaten", SHOP: "beaten", BLIND_SELECT: "beaten", GAME_OVER: "lost"}


class PlayedRound(Struct):
    """One blind that was played, from the place `first` to the place `last`, which shows its result."""

    first: int
    last: int
    ante: int
    blind: str
    chips: float
    target: float
    result: Result = "unfinished"
    last_hand_unseen: bool = False  # so it scored `chips` or more


class AnteStart(NamedTuple):
    """The place at which an ante begins."""

    place: int
    ante: int
    again: bool  # a voucher can set the ante back


class Timeline(NamedTuple):
    """A game's last place, and where its antes, illegal moves and rounds are."""

    last: int
    antes: list[AnteStart]
    illegal: list[int]
    rounds: list[PlayedRound]
    unsettled: list[int]  # states taken part of the way through the move before


def timeline_of(transcript: Transcript) -> Timeline:
    """Find the landmarks that a transcript shows by itself, whatever its verdict."""
    states = list(transcript.states())
    illegal = [place for place, move in enumerate(transcript.moves) if move.refused]
    return Timeline(len(states) - 1, _antes(states), illegal, _rounds(states), _unsettled(transcript.moves, states))


def with_outcome(timeline: Timeline, outcome: Outcome) -> Timeline:
    """Mark the last round as lost if the verdict says so and the transcript does not show it."""
    rounds = timeline.rounds
    if outcome == "lost" and rounds and rounds[-1].result == "unfinished":  # the final state is optional
        return timeline._replace(rounds=[*rounds[:-1], replace(rounds[-1], result="lost", last_hand_unseen=True)])
    return timeline


def _unsettled(moves: Sequence[Move], states: Sequence[State]) -> list[int]:
    places: list[int] = []
    for place, (move, after) in enumerate(zip(moves, states[1:], strict=False), 1):
        may_be = after.state in TRANSIENT or (move.tool == "cash_out" and not move.refused)
        if may_be and is_unsettled(Act(move.tool), facts_of([after])[0]):
            places.append(place)
    return places


def _antes(states: Sequence[State]) -> list[AnteStart]:
    starts: list[AnteStart] = []
    seen: set[int] = set()
    for place, state in enumerate(states):
        if not starts or starts[-1].ante != state.ante:
            starts.append(AnteStart(place, state.ante, state.ante in seen))
            seen.add(state.ante)
    return starts


def _rounds(states: Sequence[State]) -> list[PlayedRound]:
    """Find the rounds. The blind and its target are read in mid-round, since afterwards a state names the boss."""
    rounds: list[PlayedRound] = []
    playing: PlayedRound | None = None
    for place, state in enumerate(states):
        if state.state == HAND:
            if playing is None:
                name = state.blind.name if state.blind else "A blind"
                rounds.append(playing := PlayedRound(place, place, state.ante, name, 0, 0))
            playing.target = state.score.target
        if playing:
            playing.last, playing.chips = place, max(playing.chips, state.score.chips)
            if state.state in _ENDINGS:
                playing.result, playing = _ENDINGS[state.state], None
    return rounds
