"""Who plays: a baseline, a preset or the `.env` model."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from runner.faults import RunnerFault
from runner.play.entries import Build
from runner.players.baselines import BASELINES
from runner.players.player import Player
from runner.privacy import Scrubber, scrubber
from runner.settings import Sources, model_spec
from shared_scoring.codehash import PROMPTS, code_hash, covered_files
from shared_scoring.transcript import Transcript
from shared_scoring.version import VERSION

_BASELINE_IDS = frozenset(f"baseline/{name}" for name in BASELINES)


@dataclass(frozen=True)
class Entrant:
    name: str
    key: str  # games are resumed and counted as played only for the same key
    make_player: Callable[[], Player]
    build: Build
    scrubber: Scrubber
    is_baseline: bool


def find_entrant(
    sources: Sources,
    name: str | None,
    prompt_dir: Path | None = None,
    on_wait: Callable[[str, float], None] = lambda cause, seconds: None,
) -> Entrant:
    """Raises SettingsError where no model is configured: a baseline plays only when it is named."""
    if name and (baseline := BASELINES.get(name.lower())):
        if prompt_dir:
            raise RunnerFault(f"{name} reads no prompt, so --prompt-dir does not apply")
        return Entrant(name, name.lower(), baseline, Build(VERSION, code_hash()), scrubber(sources, None), True)

    from runner.players.llm import ModelPlayer

    spec = model_spec(sources, name)
    hide = scrubber(sources, spec)

    def make_player() -> Player:
        return ModelPlayer(spec, prompt_dir=prompt_dir, scrub=hide.text, on_wait=on_wait)

    make_player().close()  # a broken prompt is found now, before a game is started
    key = " ".join(
        filter(None, [hide.text(spec.model_id).casefold(), spec.reasoning_effort, _prompt_digest(prompt_dir)])
    )
    return Entrant(
        hide.text(spec.name), key, make_player, Build(VERSION, code_hash(prompt_dir=prompt_dir)), hide, False
    )


def is_for_the_board(transcript: Transcript) -> bool:
    """Only a real model's games on the real game are sent without being asked for."""
    return transcript.config.game == "real" and transcript.model.model_id not in _BASELINE_IDS


def _prompt_digest(prompt_dir: Path | None) -> str:
    if not prompt_dir:
        return ""
    prompts = [item for item in covered_files(prompt_dir=prompt_dir).items() if item[0].startswith(PROMPTS)]
    return f"prompts {hashlib.sha256(repr(prompts).encode()).hexdigest()[:6]}"
