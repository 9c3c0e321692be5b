"""The verdict on a hosted game, which is replayed exactly or refused.

The engine itself dealt it, so nothing is allowed for timing, and there is one reading of the rules. Each move goes
through a referee, as it did on the board. That proves all that `checks` would, so of those only the header's are made.
"""

from collections.abc import Sequence

from shared_scoring.checks import header
from shared_scoring.checks.findings import Impossible
from shared_scoring.game.rng import KEYED_SEED
from shared_scoring.phases import GAME_OVER
from shared_scoring.referee.engine import hosted_referee
from shared_scoring.referee.faults import ModelFault
from shared_scoring.referee.referee import Referee
from shared_scoring.replay.compare import first_mismatch
from shared_scoring.transcript.facts import Facts, facts_of
from shared_scoring.transcript.schema import Config, Move, State, Transcript
from shared_scoring.verdict import Refusal
from shared_scoring.version import ENGINE_VERSION


def hosted_engine(config: Config) -> int:
    """Return the version of the engine that dealt a hosted game."""
    return ENGINE_VERSION if config.engine_version is None else config.engine_version


def hosted_refusal(transcript: Transcript, states: Sequence[Facts]) -> Refusal | None:
    """Return the first thing in a hosted game's transcript that its seed and moves do not give."""
    config, seen, index = transcript.config, list(transcript.states()), None
    try:
        _check_header(transcript)
        referee = hosted_referee(config.seed, config.deck, config.stake, hosted_engine(config))
        index = 0 if transcript.moves else None
        _check_state(config, referee, seen[0], states[0], "the opening state's")
        for index, move in enumerate(transcript.moves):
            _make(referee, move, transcript.target_ante)
            _check_state(config, referee, seen[index + 1], states[index + 1], "the next state's")
    except Impossible as finding:
        return Refusal(finding.code, index, finding.subject, finding.expected, finding.seen)
    return None


def _check_header(transcript: Transcript) -> None:
    config = transcript.config
    header.check_header(transcript)
    if not KEYED_SEED.fullmatch(config.seed):
        raise Impossible("not_dealt", "config.seed", "64 hexadecimal digits, in lower case", config.seed)
    if not 1 <= hosted_engine(config) <= ENGINE_VERSION:
        known = f"1 to {ENGINE_VERSION} (a later one needs a later release)"
        raise Impossible("not_dealt", "config.engineVersion", known, config.engine_version)
    if not transcript.last_state:
        raise Impossible("not_dealt", "finalState", "the state that the game ended in", "nothing")


def _make(referee: Referee, move: Move, target_ante: int) -> None:
    header.check_usage(move)
    if referee.state.state == GAME_OVER or referee.state.ante > target_ante:
        raise Impossible("after_end", "moves after the game's end", "none", move.tool)
    if not move.refused:
        try:
            referee.move(move.tool, move.args)
        except ModelFault as fault:
            raise Impossible("not_dealt", move.tool[:60], f"a refusal ({fault})", "that it was made") from None


def _check_state(config: Config, referee: Referee, state: State, recorded: Facts, whose: str) -> None:
    header.check_same_game(config, state, whose)
    if state != referee.state and (found := first_mismatch(recorded, facts_of([referee.state])[0])):
        raise Impossible("not_dealt", f"{whose} {found.field}", found.replayed, found.recorded)
