"""Live events, in Evalatro's shapes."""

from typing import Any

from runner.play.session import now_ms
from shared_scoring.referee.record import GameRecord
from shared_scoring.transcript import Move
from shared_scoring.verdict import Outcome

Event = dict[str, Any]


def state_event(record: GameRecord) -> Event:
    return _event("state", record) | {"state": record.state}


def decision_event(record: GameRecord, move: Move) -> Event:
    usage = {"tokensIn": move.tokens_in, "tokensOut": move.tokens_out, "costUsd": move.cost_usd}
    return _event("decision", record) | {
        "step": move.step,
        "state": move.state,
        "action": {"tool": move.tool, "args": move.args},
        "reasoning": move.reasoning or "",
        "legalActions": move.state.legal_actions,
        "usage": {name: figure for name, figure in usage.items() if figure is not None},
        "illegal": move.illegal,
    }


def result_event(record: GameRecord, outcome: Outcome) -> Event:
    state = record.state
    figures = {"finalAnte": state.ante, "finalRound": state.round, "dollars": state.money}
    return _event("result", record) | {"outcome": outcome, "won": outcome == "won"} | figures


def _event(type_: str, record: GameRecord) -> Event:
    began = record.began
    return {
        "type": type_,
        "gameId": began.game_id,
        "model": began.model.name,
        "seed": began.config.seed,
        "ts": now_ms(),
    }
