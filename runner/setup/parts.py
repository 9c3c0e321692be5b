"""What can be installed, at which version, and which files of an archive belong to it."""

from dataclasses import dataclass
from pathlib import Path

from runner.games.spawn.mods import MOD_FILES
from runner.games.spawn.readiness import COMPANION_FOR_NEW_RUN_SCREEN
from runner.games.spawn.steam import System


@dataclass(frozen=True, kw_only=True)
class Part:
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
    """On GitHub, or on a mirror of it. Proton runs the Windows build."""
    mac_build = f"{'aarch64' if arm else 'x86_64'}-apple-darwin.tar.gz"
    build = mac_build if system == "macos" else "x86_64-pc-windows-msvc.zip"
    return {
        LOVELY: f"ethangreen-dev/lovely-injector/releases/download/v{part.version}/lovely-{build}",
        STEAMODDED: f"Steamodded/smods/archive/refs/tags/{part.version}.zip",
        BALATROBOT: f"coder/balatrobot/archive/refs/tags/v{part.version}.zip",
    }[part]


def manifest_of(folder: Path, part: Part) -> Path:
    """The file that states a mod's version."""
    return folder / MOD_FILES[part.name][0]


def is_within(name: str, entry: str) -> bool:
    return name == entry or name.startswith(f"{entry}/")


def is_wanted(part: Part, name: str) -> bool:
    """balatrobot's archive is its whole repository, of which the mod is a small part."""
    return not part.needs or any(is_within(name, entry) for entry in (*part.needs, "LICENSE"))
