"""The Gymnasium environment: a `GameClient` on the practice table, with one move to a step."""

import os
from collections.abc import Mapping
from operator import index
from pathlib import Path
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from runner.client.game_client import SEED_LETTERS, GameClient
from runner.faults import ModelFault
from runner.gym.moves import MOVES, legal_moves
from runner.gym.observations import Observation, observation_of, observation_space
from runner.players.llm import render
from shared_scoring.referee.turn import Turn
from shared_scoring.score import RunningProgress
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import DEFAULT_TARGET_ANTE, Transcript
from shared_scoring.verdict import SCORED_OUTCOMES

Info = dict[str, Any]
EnvAction = SupportsIndex | Mapping[str, Any]


class BalatroEnv(gymnasium.Env[Observation, EnvAction]):
    """Balatro on the practice table, with the gain in progress as its reward.

    An action is a number in `MOVES`, or any action that `GameClient` takes. `runs_dir` keeps every game.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012  (Gymnasium declares it so)

    def __init__(
        self,
        render_mode: str | None = None,
        *,
        deck: str = "RED",
        stake: str = "WHITE",
        target_ante: int = DEFAULT_TARGET_ANTE,
        name: str = "gymnasium",
        runs_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        if render_mode not in (None, "ansi"):
            raise ValueError(f'`render_mode` must be "ansi" or None, not {render_mode!r}')
        self.render_mode = render_mode
        self.action_space = gymnasium.spaces.Discrete(len(MOVES))
        self.observation_space = observation_space()
        self._track: dict[str, Any] = {"deck": deck, "stake": stake, "target_ante": target_ante}
        self._client = GameClient("practice", name=name, runs_dir=runs_dir)
        self._progress, self._mask = RunningProgress(target_ante), np.zeros(len(MOVES), np.int8)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, Info]:
        """Begin a game. `options` may hold its own `seed`, such as "BENCH01", a `deck`, `stake` and `target_ante`."""
        super().reset(seed=seed)
        game: dict[str, Any] = self._track | {"seed": "".join(self.np_random.choice(list(SEED_LETTERS), 8))}
        if unknown := [name for name in options or () if name not in game]:
            raise ValueError(f"{unknown[0]!r} is not an option of reset, which takes {', '.join(game)}")
        self._client.start_run(**game | {name: value for name, value in (options or {}).items() if value is not None})
        self._progress = RunningProgress(self._turn().target_ante)
        return self._look(illegal="")

    def step(self, action: EnvAction) -> tuple[Observation, float, bool, bool, Info]:
        """Make one move. An illegal one changes nothing, and `info["illegal"]` says why."""
        state, before, illegal = self._turn().state, self._progress.furthest, ""
        if outcome := self._client.outcome:
            raise ResetNeeded(f"the game is over ({outcome}); call reset")
        if not isinstance(action, Mapping):
            number = index(action)
            action = MOVES[number].action(state) if 0 <= number < len(MOVES) else {"tool": f"number {number}"}
        try:
            self._client.execute_action(action)
        except ModelFault as fault:
            illegal = str(fault)
        observation, info = self._look(illegal)
        outcome = self._client.outcome
        terminated = outcome in SCORED_OUTCOMES
        return observation, float(self._progress.furthest - before), terminated, bool(outcome) and not terminated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The last `action_mask`, under the name and type that Stable-Baselines3's MaskablePPO looks for."""
        return self._mask.astype(np.bool_)

    def render(self) -> Any:
        """The text of the turn as a model is sent it, or how the game ended."""
        if self.render_mode is None:
            return None
        turn = self._turn()
        if outcome := self._client.outcome:
            return f"The game is over ({outcome}) at ante {turn.state.ante}."
        return render(turn, "tools")[-1]["content"]

    def transcript(self) -> Transcript:
        """The game since the last reset."""
        return self._client.transcript()

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the transcript for `runner verify` and `runner submit`."""
        return self._client.save(path)

    def close(self) -> None:
        self._client.close()

    def _turn(self) -> Turn:
        if turn := self._client.turn:
            return turn
        raise ResetNeeded("no game has been started; call reset")

    def _look(self, illegal: str) -> tuple[Observation, Info]:
        turn, outcome = self._turn(), self._client.outcome
        progress = self._progress.see(facts_of([turn.state])[0])
        self._mask = np.zeros_like(self._mask) if outcome else legal_moves(turn.state, self._client.is_legal)
        info = {"action_mask": self._mask.copy(), "illegal": illegal, "progress": float(progress)}
        return observation_of(turn), info | {"outcome": outcome or ""}
