"""A model that goes on with a paused game, under the setup that the game began with for as long as that can be."""

from collections.abc import Callable

from msgspec.structs import replace

from runner.players.llm.player import ModelPlayer, UnansweredTurn
from shared_scoring.referee.journal import OTHER_SETUP
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import Model


class ResumedPlayer:
    """`stand_in` has the command's settings. It takes over if the provider refuses the game's own and accepts those."""

    def __init__(
        self, player: ModelPlayer, stand_in: ModelPlayer | None, on_change: Callable[[str], None], *, mixed: bool
    ) -> None:
        self._player, self._stand_in, self._on_change, self._mixed = player, stand_in, on_change, mixed

    @property
    def model(self) -> Model:
        return self._player.model

    def decide(self, turn: Turn) -> Decision:
        try:
            decision = self._player.decide(turn)
        except UnansweredTurn as fault:
            if not (fault.request_refused and self._stand_in):
                raise
            decision = self._stand_in.decide(turn)
            self._on_change(str(fault))
            self._player.close()
            self._player, self._stand_in, self._mixed = self._stand_in, None, True
        if self._mixed:
            return replace(decision, diagnostic=(decision.diagnostic or {}) | {OTHER_SETUP: True})
        return decision

    def close(self) -> None:
        self._player.close()
        if self._stand_in:
            self._stand_in.close()
