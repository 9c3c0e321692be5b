"""A model under one setup: which earlier games are its own, and how it goes on with one that began under another."""

import hashlib
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from runner.faults import ProviderFault, RunnerFault
from runner.players.llm import ModelPlayer
from runner.players.llm.parameters import spec_as_begun
from runner.players.llm.player import ResumedPlayer
from runner.players.llm.prompt import load_prompt
from runner.players.player import ModelSpec, Player
from runner.privacy import Scrubber
from shared_scoring.leaderboard.setups import setup_of
from shared_scoring.referee.journal import Build
from shared_scoring.referee.record import GameRecord
from shared_scoring.system.code_hash import PROMPTS, code_hash, covered_files
from shared_scoring.transcript.schema import Model
from shared_scoring.version import VERSION


@dataclass(frozen=True)
class ModelSetup:
    spec: ModelSpec
    prompt_dir: Path | None
    scrubber: Scrubber
    on_wait: Callable[[str, float], None]

    def make_player(self) -> ModelPlayer:
        return ModelPlayer(self.spec, prompt_dir=self.prompt_dir, scrub=self.scrubber.text, on_wait=self.on_wait)

    def check_effort(self, on_cost: Callable[[float], None]) -> None:
        """Before a deal, since a hosted game counts for its effort even if no move is ever made."""
        if not self.spec.reasoning_effort:
            return
        with closing(self.make_player()) as player:
            try:
                on_cost(player.try_effort().cost_usd or 0)
            except ProviderFault as fault:
                on_cost(fault.cost_usd or 0)
                raise

    @cached_property
    def model(self) -> Model:
        """As a game begins, before the provider has refused anything."""
        with closing(self.make_player()) as player:
            return msgspec.convert(self.scrubber.value(msgspec.to_builtins(player.model)), Model)

    @cached_property
    def build(self) -> Build:
        folder = self.scrubber.text(str(self.prompt_dir.resolve())) if self.prompt_dir else None
        return Build(VERSION, code_hash(prompt_dir=self.prompt_dir), self.model.prompt_hash, folder)

    @property
    def label(self) -> str:
        return setup_of(self.model, "").label

    @property
    def key(self) -> str:
        return f"{_player(self.model)} {setup_of(self.model, '').id[:8]}"

    @cached_property
    def former_key(self) -> str:
        """Release 0.5.0 named a game by its prompt folder, but not by its mode or sampling."""
        if not self.prompt_dir:
            return _player(self.model)
        prompts = [item for item in covered_files(prompt_dir=self.prompt_dir).items() if item[0].startswith(PROMPTS)]
        return f"{_player(self.model)} prompts {hashlib.sha256(repr(prompts).encode()).hexdigest()[:6]}"

    def is_same_model(self, model: Model) -> bool:
        return bool(model.settings) and _player(model) == _player(self.model)

    def owns_former(self, model: Model, built_by: str) -> bool:
        """Whether a game named by `former_key` is of this setup. What was not recorded is taken to be the same."""
        ours, asked = self.model, model.asked_settings or model.settings
        if not self.prompt_dir and model.known_prompt(built_by) not in (None, ours.prompt_hash):
            return False
        if asked and asked.temperature is None:  # it was refused
            asked = msgspec.structs.replace(asked, temperature=self.spec.temperature)
        return setup_of(msgspec.structs.replace(ours, mode=model.mode, settings=asked), "") == setup_of(ours, "")

    def resume(self, record: GameRecord, warn: Callable[[str], None], *, is_own: bool) -> tuple[Player, Build]:
        """Who goes on with a paused game. `is_own` is whether it is in this setup's matrix."""
        began = record.began
        prompt = began.model.known_prompt(began.build.code_hash) or (self.model.prompt_hash if is_own else None)
        folders = self._folders_with(prompt, began.build.prompt_dir)
        now = replace(self, prompt_dir=folders[0]) if folders else self
        then = replace(now, spec=spec_as_begun(self.spec, began.model))
        begun = setup_of(msgspec.structs.replace(began.model, prompt_hash=prompt), began.build.code_hash)
        mixed = setup_of(then.model, "") != begun
        hosted = began.config.game == "hosted"
        result = "counts for the entry that it was dealt to" if hosted else "is recorded as mixed"
        if mixed:
            warn(f"the setup that it began with ({begun.label}) is gone. It goes on under another, and {result}")
        elif not is_own:
            warn(f"it goes on under the setup that it began with ({begun.label}), and counts for that one")
        player = then.make_player()
        player.leave_out(record.refused_parameters)
        stand_in = now.make_player() if then.spec != now.spec else None

        def on_change(cause: str) -> None:
            warn(f"{cause}. The game goes on with this command's settings, and {result}")

        return ResumedPlayer(player, stand_in, on_change, mixed=mixed), then.build

    def _folders_with(self, prompt: str | None, journalled: str | None) -> list[Path | None]:
        """None is the built-in one."""
        found = []
        for folder in (self.prompt_dir, None, *([Path(journalled).expanduser()] if journalled else [])):
            with suppress(RunnerFault):  # gone or broken, of which the caller warns
                found += [folder] * (load_prompt(folder).hash == prompt)
        return found


def _player(model: Model) -> str:
    effort = model.settings.reasoning_effort if model.settings else None
    return " ".join(filter(None, [model.model_id.casefold(), effort]))
