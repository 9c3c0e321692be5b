"""The turns that a transcript's player was given."""

from collections.abc import Iterator

from msgspec.structs import replace

from shared_scoring.referee.entries import JOURNAL_FORMAT, Began, Build, Decided, Moved
from shared_scoring.referee.record import GameRecord
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript import Blind, Blinds, Chips, Move, State, Transcript

_WRITTEN_IN_FULL = 1e14  # the game writes larger numbers with an exponent


def turns(transcript: Transcript) -> Iterator[tuple[Turn, Move]]:
    """The play loop's own record is filled again, so notes and errors carry over exactly as they did."""
    record = GameRecord(
        Began(
            format=JOURNAL_FORMAT,
            game_id=transcript.run_record.game_id,
            ts=0,
            build=Build(transcript.eval_version, transcript.code_hash),
            model=transcript.model,
            config=replace(transcript.config, target_ante=transcript.target_ante),
            state=transcript.moves[0].state,
        )
    )
    for move in transcript.moves:
        yield replace(record.turn, state=_as_played(move.state)), move
        record.add(Decided(ts=0, elapsed_ms=0, decision=Decision(tool=move.tool, args=move.args)))
        record.add(Moved(elapsed_ms=0, illegal=move.illegal))


def _as_played(state: State) -> State:
    """Reading a transcript turns the game's 300 into 300.0, which a template may print as it is."""
    blinds = state.blinds
    return replace(
        state,
        score=Chips(_whole(state.score.chips), _whole(state.score.target)),
        blind=state.blind and _blind(state.blind),
        blinds=blinds and Blinds(_blind(blinds.small), _blind(blinds.big), _blind(blinds.boss)),
        poker_hands=tuple(
            replace(hand, chips=_whole(hand.chips), mult=_whole(hand.mult)) for hand in state.poker_hands
        ),
    )


def _blind(blind: Blind) -> Blind:
    return replace(blind, score=_whole(blind.score))


def _whole(number: float) -> float:
    return int(number) if abs(number) < _WRITTEN_IN_FULL and number == int(number) else number
