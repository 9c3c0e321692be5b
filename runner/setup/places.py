"""Where each part goes on this machine. Nothing here writes."""

from dataclasses import dataclass
from pathlib import Path

from runner.games.spawn.install import Install
from runner.games.spawn.leases import OUR_FOLDER, has_been_played
from runner.games.spawn.mods import Mods, read_mods
from runner.games.spawn.profile import has_first_profile
from runner.setup.parts import LOVELY, Part

LAUNCH_ONCE = "Launch Balatro once from Steam, reach its menu and close it."


@dataclass(frozen=True)
class Places:
    game: Install
    mods: Path
    arm: bool  # the processor, which on macOS chooses Lovely's build

    @property
    def record(self) -> Path:
        return self.game.save_folder / OUR_FOLDER / "setup.json"

    @property
    def is_launched(self) -> bool:
        return has_been_played(self.game.save_folder) and has_first_profile(self.game.save_folder)

    def home(self, part: Part) -> Path:
        """Lovely's file, or a mod's folder."""
        return self.game.lovely if part is LOVELY else self.mods / part.folder

    def read_mods(self) -> Mods:
        return read_mods(self.mods, self.game.lovely)

    def root(self, part: Part) -> Path:
        """The folder that the part's files are named from."""
        return self.home(part).parent
