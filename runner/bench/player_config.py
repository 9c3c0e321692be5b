"""Who plays: a baseline, a user's function, a preset or the `.env` model."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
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
from shared_scoring.leaderboard.setups import AGENT_PREFIX
from shared_scoring.referee.journal import Build
from shared_scoring.system.code_hash import code_hash
from shared_scoring.transcript.schema import LONGEST_NAME, Transcript
from shared_scoring.version import VERSION

if TYPE_CHECKING:
    from runner.bench.model_setup import ModelSetup

_BASELINE_IDS = frozenset(f"baseline/{name}" for name in BASELINES)


@dataclass(frozen=True)
class PlayerConfig:
    name: str
    key: str  # games count as played only for the same key
    make_player: Callable[[], Player]
    build: Build
    scrubber: Scrubber
    is_baseline: bool
    setup: "ModelSetup | None" = None  # of a model


def find_player(
    sources: Sources,
    name: str | None,
    prompt_dir: Path | None = None,
    on_wait: Callable[[str, float], None] = lambda cause, seconds: None,
) -> PlayerConfig:
    """Raises SettingsError where no model is configured: a baseline plays only when it is named."""
    if name and (baseline := BASELINES.get(name.lower())):
        _refuse_prompts(name, prompt_dir)
        return PlayerConfig(name, name.lower(), baseline, Build(VERSION, code_hash()), scrubber(sources, None), True)
    if name and _is_function(sources, name):
        _refuse_prompts(name, prompt_dir)
        function = load_function(name)
        return _function_entrant(function, scrubber(_with_new_variables(sources), None))

    from runner.bench.model_setup import ModelSetup  # slow to import

    spec = model_spec(sources, name)
    hide = scrubber(sources, spec)
    setup = ModelSetup(spec, prompt_dir, hide, on_wait)  # its key finds a broken prompt now, before a game is started
    return PlayerConfig(hide.text(spec.name), setup.key, setup.make_player, setup.build, hide, False, setup)


def find_players(
    sources: Sources, names: Sequence[str | None], prompt_dir: Path | None, on_wait: Callable[[str, float], None]
) -> list[PlayerConfig]:
    """`prompt_dir` is for the models among them, and is refused if there is none."""

    def find(name: str | None) -> PlayerConfig:
        def on_own_wait(cause: str, seconds: float) -> None:
            on_wait(f"{entrant.name}: {cause}" if len(names) > 1 else cause, seconds)

        entrant = find_player(sources, name, prompt_dir if name in readers else None, on_own_wait)
        return entrant

    readers = [name for name in names if not (name and (name.lower() in BASELINES or _is_function(sources, name)))]
    readers = readers or list(names)
    return [find(name) for name in dict.fromkeys(names)]


def is_for_the_board(transcript: Transcript) -> bool:
    """Only a real model's games on the real game are sent without being asked for."""
    model = transcript.model
    is_agent = model.base_url_host == "local" and model.model_id.startswith(AGENT_PREFIX)
    return transcript.config.game == "real" and model.model_id not in _BASELINE_IDS and not is_agent


def _is_function(sources: Sources, name: str) -> bool:
    return is_reference(name) and not names_a_model(sources, name)


def _function_entrant(function: UserFunction, hide: Scrubber) -> PlayerConfig:
    """Each version of its module is another player, with a matrix of its own."""
    name = hide.text(function.name)[-LONGEST_NAME:]
    model = agent_model(name, hashlib.sha256(function.source.replace(b"\r\n", b"\n")).hexdigest()[:6])
    build = Build(VERSION, code_hash(extra={name: function.source}))
    return PlayerConfig(name, model.model_id, lambda: FunctionPlayer(function, model, hide.text), build, hide, False)


def _with_new_variables(sources: Sources) -> Sources:
    """A module may load its own keys into the environment as it is imported."""
    return replace(sources, environment={**environment_of(os.environ), **sources.environment})


def _refuse_prompts(name: str, prompt_dir: Path | None) -> None:
    if prompt_dir:
        raise RunnerFault(f"{name} reads no prompt, so --prompt-dir does not apply")
