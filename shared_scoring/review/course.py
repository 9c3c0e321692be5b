"""A replayed game on the engine, a move at a time."""

from typing import Protocol

from shared_scoring.game import Game
from shared_scoring.referee.engine import engine_seat
from shared_scoring.replay.hosted import hosted_engine
from shared_scoring.replay.replayer import Replayer
from shared_scoring.replay.search import best_replayer
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import Transcript


class Course(Protocol):
    game: Game

    def advance(self, index: int) -> bool:
        """Go past the next move, which has this index. Returns whether it took effect."""


def course_of(transcript: Transcript) -> Course:
    return _Hosted(transcript) if transcript.config.game == "hosted" else _Replayed(transcript)


class _Replayed:
    """Under the reading that the verdict found: its switches, stale payouts and moves that only timed out."""

    def __init__(self, transcript: Transcript) -> None:
        self._states = facts_of(transcript.states())
        best = best_replayer(transcript, self._states)[0]
        self._follower = Replayer(transcript, best.changed, variant=best.variant, explain=True)
        self._follower.follow(self._states, until=0)
        assert self._follower.game
        self.game = self._follower.game

    def advance(self, index: int) -> bool:
        if difference := self._follower.follow(self._states, until=index + 1):
            raise RuntimeError(f"the review left the replay's course at move {index}: {difference.message}")
        return self._follower.last_made == index


class _Hosted:
    def __init__(self, transcript: Transcript) -> None:
        config, self._moves = transcript.config, transcript.moves
        self.game = Game(
            config.seed, config.deck, config.stake, version=hosted_engine(config), keyed=True, explain=True
        )
        self._seat = engine_seat(self.game)

    def advance(self, index: int) -> bool:
        move = self._moves[index]
        if not move.refused:
            self._seat.move(move.tool, move.args)
        return not move.refused
