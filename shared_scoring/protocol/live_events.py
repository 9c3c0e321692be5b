"""Live events, in Evalatro's shapes: what a runner sends, and a board takes and streams."""

from typing import Any

from msgspec import Struct

from shared_scoring.referee.record import GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import Id, Int, Name, State


class _Event(Struct, tag_field="type", rename="camel"):
    game_id: Id
    model: Id
    seed: Id
    ts: float


class StateEvent(_Event, tag="state", omit_defaults=True):
    """A game as it stands. One that can be resumed ends with a state that is `paused`, and has no result."""

    state: State
    paused: bool = False  # A result would tell Evalatro's readers that the game is over.


class EventAction(Struct):
    tool: str
    args: Any = None


class DecisionEvent(_Event, tag="decision"):
    step: Int
    state: State
    action: EventAction
    reasoning: str | None = None
    legal_actions: tuple[str, ...] = ()
    usage: dict[str, float | None] | None = None
    illegal: str | None = None


class ResultEvent(_Event, tag="result"):
    """A game's end. Sent with no key, it links to the first run that has its `gameId`, seed and outcome."""

    outcome: Name
    won: bool
    final_ante: Int
    final_round: Int
    dollars: float


LiveEvent = StateEvent | DecisionEvent | ResultEvent


def state_event(record: GameRecord, ts: int) -> StateEvent:
    """Make the event that shows the game as it stands."""
    return StateEvent(*_game(record), ts, record.state)


def pause_event(record: GameRecord, ts: int) -> StateEvent:
    """Make the event that says that the game is paused."""
    return StateEvent(*_game(record), ts, record.state, paused=True)


def decision_event(record: GameRecord, ts: int, decision: Decision | None = None) -> DecisionEvent:
    """Make the event for the record's last move. A record that keeps no texts needs that move's `decision`."""
    move = record.moves[-1]
    said = decision or move
    figures = {"tokensIn": said.tokens_in, "tokensOut": said.tokens_out, "costUsd": said.cost_usd}
    usage: dict[str, float | None] = {name: figure for name, figure in figures.items() if figure is not None}
    action, legal = EventAction(move.tool, {} if said.args is None else said.args), move.state.legal_actions
    return DecisionEvent(
        *_game(record), ts, record.move_count - 1, move.state, action, said.reasoning or "", legal, usage, move.illegal
    )


def result_event(record: GameRecord, outcome: str, ts: int) -> ResultEvent:
    """Make the event that says how the game ended."""
    state = record.state
    return ResultEvent(*_game(record), ts, outcome, outcome == "won", state.ante, state.round, state.money)


def _game(record: GameRecord) -> tuple[str, str, str]:
    return record.began.game_id, record.began.model.name, record.began.config.seed
