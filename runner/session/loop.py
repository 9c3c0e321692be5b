"""The play loop: ask, record, move, until the game is over or has to wait."""

from collections.abc import Callable

import msgspec

from runner.faults import Fault, RunnerFault
from runner.players.player import TOOL_LIMIT, Player
from runner.privacy import Scrubber
from runner.session.session import Session
from shared_scoring.actions import NOTES_LIMIT
from shared_scoring.referee.record import Ending
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.provider_info import reworded
from shared_scoring.transcript.schema import Move
from shared_scoring.transcript.truncation import bounded_args, marked


def play_out(
    session: Session,
    player: Player,
    scrubber: Scrubber,
    *,
    reason_to_pause: Callable[[], str | None] = lambda: None,
    on_decision: Callable[[Decision], None] = lambda decision: None,
    on_move: Callable[[Move], None] = lambda move: None,
) -> Ending:
    """Faults other than the model's are raised, and leave the record fit to resume."""
    while not (ending := session.due_ending()):
        if not session.record.pending_decision:
            if reason := reason_to_pause():
                return Ending("cap", reason, finished=False)
            decision = tidy(_ask(player, session), scrubber)
            session.decide(decision, player.model.settings)
            on_decision(decision)
        on_move(session.move())
    return ending


def tidy(decision: Decision, scrubber: Scrubber) -> Decision:
    """As it may be kept: with no secret in it, and with its tool, notes and malformed arguments cut to their limits."""
    fields = scrubber.value(msgspec.to_builtins(decision))
    fields["tool"] = fields["tool"][:TOOL_LIMIT]
    if isinstance(args := fields.get("args"), dict) and isinstance(args.get("notes"), str):
        args["notes"] = args["notes"][:NOTES_LIMIT]
    if (bounded := bounded_args(fields["tool"], args)) != args:
        fields |= {"args": bounded, "diagnostic": marked(fields.get("diagnostic"))}
    return Decision(**fields | {"served": reworded(decision.served, scrubber.text)})


def _ask(player: Player, session: Session) -> Decision:
    try:
        return player.decide(session.record.turn)
    except Fault:
        raise
    except Exception as error:
        raise RunnerFault(f"the player failed with {type(error).__name__}: {error}") from None
