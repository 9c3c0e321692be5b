"""What the command line and the settings say together, and the game that this leads to."""

import platform
from dataclasses import dataclass, field, replace
from pathlib import Path

from runner.games.spawn.install import find_install
from runner.games.spawn.mods import mods_folder
from runner.games.spawn.steam import Machine
from runner.games.spec import GameMode, GameSpec
from runner.settings import Sources, game_spec
from runner.setup.places import Places


@dataclass(frozen=True, kw_only=True)
class Request:
    sources: Sources
    machine: Machine = field(default_factory=lambda: Machine.this())
    game_path: Path | None = None
    mode: GameMode | None = None
    port: int | None = None
    model: str | None = None

    def spec(self) -> GameSpec:
        spec = game_spec(self.sources)
        return replace(spec, mode=self.mode or spec.mode, port=self.port or spec.port)

    def places(self) -> Places:
        """Raises GameFault if Balatro is missing."""
        spec = self.spec()
        path, named_by = (self.game_path, "--game-path") if self.game_path else (spec.balatro_path, "balatroPath")
        game = find_install(self.machine, path, spec.lovely_path, named_by)
        mod_dir = self.sources.environment.get("LOVELY_MOD_DIR")  # the game never sees `.env`
        return Places(game, mods_folder(game, mod_dir.as_text() if mod_dir else None), _is_arm())


def _is_arm() -> bool:
    """An Intel Python on Apple silicon reports x86_64, but the kernel's own name gives it away."""
    return platform.machine().lower() in ("arm64", "aarch64") or "ARM64" in platform.version()
