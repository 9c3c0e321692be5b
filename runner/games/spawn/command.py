"""The command line and variables that start the game with its mods."""

from dataclasses import dataclass

from runner.faults import GameFault
from runner.games.connection import HOST
from runner.games.spawn.children import harmless_environment
from runner.games.spawn.files import shown
from runner.games.spawn.install import Install
from runner.games.spawn.steam import Machine, find_proton
from runner.games.spec import GameSpec

_OVERRIDDEN_BY_FAST = {"BALATROBOT_GAMESPEED", "BALATROBOT_FPS_CAP", "BALATROBOT_ANIMATION_FPS"}


@dataclass(frozen=True)
class Command:
    words: list[str]
    variables: dict[str, str]

    def environment(self, port: int) -> dict[str, str]:
        users = harmless_environment()
        defaults = {"BALATROBOT_NO_SHADERS": "1"}  # Evalatro launches with `--fast --no-shaders`
        if not users.keys() & _OVERRIDDEN_BY_FAST:
            defaults["BALATROBOT_FAST"] = "1"
        return defaults | users | self.variables | {"BALATROBOT_HOST": HOST, "BALATROBOT_PORT": str(port)}


def launch_command(machine: Machine, install: Install, spec: GameSpec) -> Command:
    if not install.lovely.is_file():
        raise GameFault(
            f"Lovely, which loads the game's mods, is not at {shown(install.lovely)}. Run `runner setup install`, "
            "or use `--game practice`, which needs no game."
        )
    words, variables = [str(install.executable)], _for_companion_mods(spec)
    if install.system == "macos":
        variables["DYLD_INSERT_LIBRARIES"] = str(install.lovely)
    elif library := install.library:
        if (proton := find_proton(machine, library)) is None:
            raise GameFault("Proton is in none of Steam's libraries. Launch Balatro from Steam once, to install it.")
        words = [str(proton), "run", *words]
        variables |= {
            "WINEDLLOVERRIDES": "version=n,b",
            "STEAM_COMPAT_CLIENT_INSTALL_PATH": str(library.steam),
            "STEAM_COMPAT_DATA_PATH": str(library.compat_data),
        }
    return Command(words, variables)


def _for_companion_mods(spec: GameSpec) -> dict[str, str]:
    """Ours or Evalatro's. Without a slot they unlock nothing, which keeps them off the user's own profile."""
    if not spec.profile_slot:
        return {"ANTEPROOF_ENDLESS": "1"}  # on a dedicated slot, ours dismisses the victory screen unasked
    slot, unlock = str(spec.profile_slot), str(int(spec.auto_unlock))
    variables = {"ANTEPROOF_PROFILE_SLOT": slot, "EVALATRO_PROFILE_SLOT": slot, "ANTEPROOF_AUTO_UNLOCK": unlock}
    return variables | ({"EVALATRO_UNLOCK": "1"} if spec.auto_unlock else {})
