"""A model under one setup, and how it goes on with a game that began under another."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from runner.faults import RunnerFault
from runner.players.llm import ModelPlayer
from runner.players.llm.parameters import spec_as_begun
from runner.players.llm.player import ResumedPlayer
from runner.players.llm.prompt import load_prompt
from runner.players.player import ModelSpec, Player
from runner.privacy import Scrubber
from shared_scoring.leaderboard.setups import identity_of, setup_of
from shared_scoring.referee.journal import Build
from shared_scoring.referee.record import GameRecord
from shared_scoring.system.code_hash import code_hash
from shared_scoring.transcript.schema import Model
from shared_scoring.version import VERSION


@dataclass(frozen=True)
class ModelSetup:
    """A model with its settings and prompts, from which each game gets a player of its own."""

    spec: ModelSpec
    prompt_dir: Path | None
    scrubber: Scrubber
    on_wait: Callable[[str, float], None]
    preset: str | None = None  # the name that tells it from the same model id at another server

    def make_player(self) -> ModelPlayer:
        return ModelPlayer(
            self.spec, preset=self.preset, prompt_dir=self.prompt_dir, scrub=self.scrubber.text, on_wait=self.on_wait
        )

    @cached_property
    def model(self) -> Model:
        """The model as a game records it at its start, before the provider has refused anything."""
        with closing(self.make_player()) as player:
            return self.scrubber.player(player.model)

    @cached_property
    def build(self) -> Build:
        folder = self.scrubber.text(str(self.prompt_dir.resolve())) if self.prompt_dir else None
        return Build(VERSION, code_hash(prompt_dir=self.prompt_dir), self.model.prompt_hash, folder)

    @property
    def label(self) -> str:
        return setup_of(self.model, "").label

    def is_same_model(self, model: Model) -> bool:
        """Return whether a game's player has this model id and effort, whatever its setup."""
        return bool(model.settings) and identity_of(model, "")[:2] == identity_of(self.model, "")[:2]

    def resume(self, record: GameRecord, warn: Callable[[str], None], *, is_own: bool) -> tuple[Player, Build]:
        """Return the player and build that go on with a paused game. `is_own` says that it is in this bench."""
        began = record.began
        prompt = began.model.known_prompt(began.build.code_hash) or (self.model.prompt_hash if is_own else None)
        folders = self._folders_with(prompt, began.build.prompt_dir)
        now = replace(self, prompt_dir=folders[0]) if folders else self
        preset = began.model.settings.preset if began.model.settings else None
        then = replace(now, spec=spec_as_begun(self.spec, began.model), preset=preset)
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
        """Return the folders that hold the prompt with this hash. None stands for the built-in one."""
        found = []
        for folder in (self.prompt_dir, None, *([Path(journalled).expanduser()] if journalled else [])):
            with suppress(RunnerFault):  # gone or broken, of which the caller warns
                found += [folder] * (load_prompt(folder).hash == prompt)
        return found
