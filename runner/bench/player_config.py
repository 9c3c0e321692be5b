"""Who plays: a baseline, a user's function, a preset or the `.env` model."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from runner.client.actions import agent_model
from runner.client.function import FunctionPlayer, UserFunction, is_reference, load_function
from runner.faults import RunnerFault
from runner.players.baselines import BASELINES
from runner.players.player import Player
from runner.privacy import Scrubber, scrubber
from runner.settings import Sources, model_spec
from runner.settings.models import names_a_model
from runner.settings.sources import environment_of
from shared_scoring.leaderboard.setups import BASELINE_PREFIX, identity_of, is_program
from shared_scoring.referee.journal import Build
from shared_scoring.system.code_hash import code_hash
from shared_scoring.text.secrets import LOCAL
from shared_scoring.transcript.schema import LONGEST_NAME, Model, Transcript
from shared_scoring.version import VERSION

if TYPE_CHECKING:
    from runner.bench.model_setup import ModelSetup


@dataclass(frozen=True)
class PlayerConfig:
    """All that a command needs to know of one player."""

    name: str
    model: Model  # as its games record it
    make_player: Callable[[], Player]
    build: Build
    scrubber: Scrubber
    setup: "ModelSetup | None" = None  # of a language model

    @cached_property
    def key(self) -> str:
        """The player's part of its games' file names. Two players share it just when a ranking would pool them."""
        return player_key(self.model, self.build.code_hash)

    def began(self, model: Model) -> bool:
        """Return whether a game of another setup was this preset's. Another preset's is not its to pay for."""
        return bool(self.setup and self.setup.is_same_model(model)) and model.name == self.model.name

    @property
    def is_baseline(self) -> bool:
        return is_program(self.model) and self.model.model_id.startswith(BASELINE_PREFIX)


def player_key(model: Model, code_hash: str) -> str:
    """Return the `PlayerConfig.key` of whoever plays as this model with this build."""
    model_id, effort, setup = identity_of(model, code_hash)
    if is_program(model):  # its setup follows from its id
        return model_id.removeprefix(BASELINE_PREFIX)
    return " ".join(filter(None, [model_id, effort, setup.id[:8]]))


def find_player(
    sources: Sources,
    name: str | None,
    prompt_dir: Path | None = None,
    on_wait: Callable[[str, float], None] = lambda cause, seconds: None,
) -> PlayerConfig:
    """Return the player of that name, or else the `.env` model. A baseline plays only when it is named.

    Raises SettingsError where no model is configured, and RunnerFault for a broken prompt or an id that holds a secret.
    """
    if name and _names_a_program(sources, name):
        if prompt_dir:
            raise RunnerFault(f"{name} reads no prompt, so --prompt-dir does not apply")
        if baseline := BASELINES.get(name.lower()):
            return PlayerConfig(name, baseline().model, baseline, Build(VERSION, code_hash()), scrubber(sources))
        function = load_function(name)
        # A module may load its own keys into the environment as it is imported.
        sources = replace(sources, environment={**environment_of(os.environ), **sources.environment})
        return _function_player(function, scrubber(sources))

    from runner.bench.model_setup import ModelSetup  # slow to import

    spec = model_spec(sources, name)
    return model_player(ModelSetup(spec, prompt_dir, scrubber(sources, spec), on_wait))


def model_player(setup: "ModelSetup") -> PlayerConfig:
    """Return the player of a language model under a setup."""
    hide = setup.scrubber
    return PlayerConfig(hide.text(setup.spec.name), setup.model, setup.make_player, setup.build, hide, setup)


def find_players(
    sources: Sources,
    names: Sequence[str | None],
    prompt_dir: Path | None,
    on_wait: Callable[[str, float], None],
    *,
    has_others: bool = False,
) -> list[PlayerConfig]:
    """Return the player of each name. `prompt_dir` is for the models among them, and is refused if there is none.

    `has_others` says that other models play too.
    """

    def find(name: str | None) -> PlayerConfig:
        def on_own_wait(cause: str, seconds: float) -> None:
            on_wait(f"{player.name}: {cause}" if has_others or len(names) > 1 else cause, seconds)

        player = find_player(sources, name, prompt_dir if name in readers else None, on_own_wait)
        return player

    readers = [name for name in names if not (name and _names_a_program(sources, name))]
    if not (readers or has_others):
        readers = list(names)
    return [find(name) for name in dict.fromkeys(names)]


def is_for_the_board(transcript: Transcript) -> bool:
    """Return whether a game is sent without being asked for, as only a language model's on the real game is."""
    model = transcript.model
    return transcript.config.game == "real" and not (is_program(model) and model.base_url_host == LOCAL)


def _names_a_program(sources: Sources, name: str) -> bool:
    return name.lower() in BASELINES or (is_reference(name) and not names_a_model(sources, name))


def _function_player(function: UserFunction, hide: Scrubber) -> PlayerConfig:
    """Return a user's function as a player. Each version of its module is another one, with an id of its own."""
    name = hide.player_id(function.name)[-LONGEST_NAME:]
    model = agent_model(name, hashlib.sha256(function.source.replace(b"\r\n", b"\n")).hexdigest()[:6])
    build = Build(VERSION, code_hash(extra={name: function.source}))
    return PlayerConfig(name, model, lambda: FunctionPlayer(function, model, hide.text), build, hide)
