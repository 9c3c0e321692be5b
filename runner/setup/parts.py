"""Describes what can be installed: each part's version and files, and where it goes on this machine.

Nothing here writes.
"""

import platform
from dataclasses import dataclass, field, replace
from pathlib import Path

from runner.games.spawn.install import Install, Machine, System, find_install
from runner.games.spawn.leases import OUR_FOLDER, has_been_played
from runner.games.spawn.mods import COMPANION_FOR_NEW_RUN_SCREEN, MOD_FILES, Mods, mods_folder, read_mods
from runner.games.spawn.profile import has_first_profile
from runner.games.spec import GameMode, GameSpec
from runner.settings import Sources, game_spec

LAUNCH_ONCE = "Launch Balatro once from Steam, reach its menu and close it."


@dataclass(frozen=True, kw_only=True)
class Part:
    """Lovely or a mod, as `runner setup` installs it."""

    name: str
    title: str
    version: str  # the pin
    oldest: str  # the oldest that will do, of a copy that the user has
    folder: str = ""  # in Mods; Lovely is one file beside the game
    needs: tuple[str, ...] = ()  # files and folders without which a copy cannot work


LOVELY = Part(name="lovely", title="Lovely", version="0.9.0", oldest="0.8.0")
STEAMODDED = Part(
    name="steamodded", title="Steamodded", version="1.0.0-beta-1221a", oldest="1.0.0-beta-1221a", folder="smods"
)
# Before 1.5.0 it refuses Steamodded's beta versions.
BALATROBOT = Part(
    name="balatrobot",
    title="balatrobot",
    version="1.5.2",
    oldest="1.5.0",
    folder="balatrobot",
    needs=MOD_FILES["balatrobot"],
)
COMPANION = Part(
    name="companion",
    title="The companion mod",
    version="1.1.0",
    oldest=COMPANION_FOR_NEW_RUN_SCREEN,
    folder="anteproof",
    needs=MOD_FILES["companion"],
)
PARTS = {part.name: part for part in (LOVELY, STEAMODDED, BALATROBOT, COMPANION)}

# From this Steamodded on, that Lovely is the oldest that will do.
DEMANDING_STEAMODDED, DEMANDED_LOVELY = "1.0.0-beta-1501a", "0.9.0"


def archive_path(part: Part, system: System, *, arm: bool) -> str:
    """Return the path of a part's archive on GitHub, or on a mirror of it. Proton runs the Windows build."""
    mac_build = f"{'aarch64' if arm else 'x86_64'}-apple-darwin.tar.gz"
    build = mac_build if system == "macos" else "x86_64-pc-windows-msvc.zip"
    return {
        LOVELY: f"ethangreen-dev/lovely-injector/releases/download/v{part.version}/lovely-{build}",
        STEAMODDED: f"Steamodded/smods/archive/refs/tags/{part.version}.zip",
        BALATROBOT: f"coder/balatrobot/archive/refs/tags/v{part.version}.zip",
    }[part]


def manifest_of(folder: Path, part: Part) -> Path:
    """Return the file that states the version of the mod in `folder`."""
    return folder / MOD_FILES[part.name][0]


def is_within(name: str, entry: str) -> bool:
    """Return whether `name` is the file `entry`, or lies in the folder `entry`."""
    return name == entry or name.startswith(f"{entry}/")


def is_wanted(part: Part, name: str) -> bool:
    """Return whether a file of the archive is installed. balatrobot's holds its whole repository."""
    return not part.needs or any(is_within(name, entry) for entry in (*part.needs, "LICENSE"))


@dataclass(frozen=True)
class GamePaths:
    """Where the game, its mods and the record of what was installed are."""

    game: Install
    mods: Path
    arm: bool  # the processor, which on macOS chooses Lovely's build

    @property
    def record(self) -> Path:
        """The file that records what was installed."""
        return self.game.save_folder / OUR_FOLDER / "setup.json"

    @property
    def is_launched(self) -> bool:
        """Whether the game has been run once, and so has settings and a first profile."""
        return has_been_played(self.game.save_folder) and has_first_profile(self.game.save_folder)

    def home(self, part: Part) -> Path:
        """Return Lovely's file, or a mod's folder."""
        return self.game.lovely if part is LOVELY else self.mods / part.folder

    def read_mods(self) -> Mods:
        return read_mods(self.mods, self.game.lovely)

    def root(self, part: Part) -> Path:
        """Return the folder that the part's files are named from."""
        return self.home(part).parent


@dataclass(frozen=True, kw_only=True)
class SetupOptions:
    """The settings of a `runner setup` command, and the command line's options, which win over them."""

    sources: Sources
    machine: Machine = field(default_factory=lambda: Machine.this())
    game_path: Path | None = None
    mode: GameMode | None = None
    port: int | None = None
    model: str | None = None
    may_spend: bool = True  # whether a check may send the model requests

    def spec(self) -> GameSpec:
        """Return how games would be played."""
        spec = game_spec(self.sources)
        return replace(spec, mode=self.mode or spec.mode, port=self.port or spec.port)

    def places(self) -> GamePaths:
        """Find the game and its Mods folder. Raises GameFault if Balatro is missing."""
        spec = self.spec()
        path, named_by = (self.game_path, "--game-path") if self.game_path else (spec.balatro_path, "balatroPath")
        game = find_install(self.machine, path, spec.lovely_path, named_by)
        mod_dir = self.sources.environment.get("LOVELY_MOD_DIR")  # the game never sees `.env`
        return GamePaths(game, mods_folder(game, mod_dir.as_text() if mod_dir else None), _is_arm())


def _is_arm() -> bool:
    """Return whether the processor is Arm.

    An Intel Python on Apple silicon reports x86_64, but the kernel's own name gives it away.
    """
    return platform.machine().lower() in ("arm64", "aarch64") or "ARM64" in platform.version()
