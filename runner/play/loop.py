"""The play loop: ask, record, move, until the game is over or has to wait."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from runner.faults import Fault, RunnerFault
from runner.play.session import Session
from runner.players.player import TOOL_LIMIT, Player
from runner.privacy import Scrubber
from shared_scoring.actions import NOTES_LIMIT
from shared_scoring.outcome import STUCK_ILLEGAL
from shared_scoring.referee.record import GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript import MAX_MOVES, Move
from shared_scoring.verdict import Outcome


@dataclass(frozen=True)
class Limits:
    max_decisions: int = 0  # 0 is none
    max_consecutive_illegal: int = STUCK_ILLEGAL


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    reason: str | None = None
    finished: bool = True  # otherwise its journal is kept, and it can be resumed
    fault: Fault | None = None


def play_out(
    session: Session,
    player: Player,
    scrubber: Scrubber,
    limits: Limits,
    *,
    reason_to_pause: Callable[[], str | None] = lambda: None,
    on_decision: Callable[[Decision], None] = lambda decision: None,
    on_move: Callable[[Move], None] = lambda move: None,
) -> Ending:
    """Faults other than the model's are raised, and leave the record fit to resume."""
    record = session.record
    while not (ending := due_ending(record, limits.max_consecutive_illegal)):
        if not record.undone:
            if 0 < limits.max_decisions <= len(record.moves):
                return Ending("cap", f"it reached maxDecisionsPerGame, {limits.max_decisions}", finished=False)
            if reason := reason_to_pause():
                return Ending("cap", reason, finished=False)
            started = time.monotonic()
            decision = tidy(_ask(player, session), scrubber)
            session.decide(decision, player.model.settings, round((time.monotonic() - started) * 1000))
            on_decision(decision)
        on_move(session.move())
    return ending


def due_ending(record: GameRecord, illegal_limit: int) -> Ending | None:
    """How the game has ended, if it can take no more moves."""
    if over := record.ending(illegal_limit):
        return Ending(*over)
    if len(record.moves) >= MAX_MOVES:
        return Ending("cap", f"a transcript holds at most {MAX_MOVES} moves")
    return None


def tidy(decision: Decision, scrubber: Scrubber) -> Decision:
    """As it may be kept: with no secret in it, and with its tool and notes cut to their limits."""
    fields = scrubber.value(msgspec.to_builtins(decision))
    fields["tool"] = fields["tool"][:TOOL_LIMIT]
    if isinstance(args := fields.get("args"), dict) and isinstance(args.get("notes"), str):
        args["notes"] = args["notes"][:NOTES_LIMIT]
    return Decision(**fields)


def _ask(player: Player, session: Session) -> Decision:
    try:
        return player.decide(session.record.turn)
    except Fault:
        raise
    except Exception as error:
        raise RunnerFault(f"the player failed with {type(error).__name__}: {error}") from None
