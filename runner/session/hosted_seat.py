"""A seat at a hosted game. The board is the referee, so moves go to it as they were decided, legal or not."""

from abc import ABC, abstractmethod
from typing import Literal

import msgspec

from runner.faults import BoardFault, GameFault, ModelFault
from runner.privacy import Scrubber
from shared_scoring.protocol.hosted import MAX_MOVE_BYTES, DealBody, HostedPosition, MoveBody
from shared_scoring.referee.record import GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import ModelSettings, Move, State
from shared_scoring.transcript.truncation import bounded_args, shortened_move

# MERGED
# What the runner holds while it plays a game that a board deals.


class UnknownGame(GameFault):
    """The board knows no such game, though it may again."""


class VoidGame(GameFault):
    """The board has dropped the game for good."""


class DealerClient(ABC):
    """Every request is safe to repeat. Any may raise BoardFault. A dealer belongs to one thread at a time."""

    kind: Literal["hosted"] = "hosted"

    @abstractmethod
    def deal(self, body: DealBody) -> HostedPosition:
        """A new game, or the one that was dealt for this `clientGameId` before."""

    @abstractmethod
    def position(self, game_id: str) -> HostedPosition: ...

    @abstractmethod
    def move(self, game_id: str, body: MoveBody) -> HostedPosition | None:
        """None if the game is not waiting for a move with that index."""

    @abstractmethod
    def resign(self, game_id: str) -> HostedPosition: ...

    @abstractmethod
    def transcript(self, run_id: str) -> bytes:
        """The board's own record of a game that has ended."""


_NO_ACTION = ("no_tool_call", "parse_error")


class HostedSeat:
    def __init__(self, dealer: DealerClient, position: HostedPosition, scrubber: Scrubber) -> None:
        self._dealer, self.position, self.scrubber = dealer, position, scrubber
        self.settings: ModelSettings | None = None  # those under which the next move was decided

    @property
    def state(self) -> State:
        return self.position.state

    def attempt(self, decision: Decision) -> str | None:
        """Make a move that is already scrubbed, or say why it is illegal."""
        game_id = self.position.game_id
        settings = msgspec.convert(self.scrubber.value(self.settings), ModelSettings | None)
        if position := self._dealer.move(game_id, _within_limit(MoveBody.of(self.position.move, decision, settings))):
            self.position = position
            return position.illegal
        self.position = self._dealer.position(game_id)
        if not self.position.outcome:
            raise BoardFault("another runner with your key has moved in this game")
        return str(ModelFault("GAME_OVER", "the board had already ended the game"))

    def send_again(self, record: GameRecord) -> None:
        """A board that was restored from a backup lacks the latest moves. They were paid for, so it is given them."""
        self.settings = record.model.settings
        for move in record.moves[self.position.move :]:
            if not self.position.outcome:
                self.attempt(_decision_of(move))

    def leave(self) -> bytes:
        """The game's transcript. A game that is still open is resigned first."""
        if not self.position.outcome:
            self.position = self._dealer.resign(self.position.game_id)
        return self._dealer.transcript(self.position.run_id or self.position.game_id)


def _within_limit(body: MoveBody) -> MoveBody:
    """A move that the board would not read could never be got past."""
    if len(msgspec.json.encode(body)) <= MAX_MOVE_BYTES:
        return body
    return shortened_move(msgspec.structs.replace(body, args=bounded_args(body.tool, body.args)), MAX_MOVE_BYTES // 8)


def _decision_of(move: Move) -> Decision:
    problem = ModelFault.parse(move.illegal).explanation if move.illegal and move.tool in _NO_ACTION else None
    kept = {name: getattr(move, name) for name in Decision.__struct_fields__ if name != "problem"}
    return Decision(**kept, problem=problem)
