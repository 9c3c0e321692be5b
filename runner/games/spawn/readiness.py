"""What the mods mean for a launch: whether the game can be played at all, and whether its games will rank."""

from dataclasses import dataclass

from runner.faults import GameFault
from runner.games.spawn.files import shown
from runner.games.spawn.mods import IGNORE_FILE, Mods
from runner.games.spec import GameSpec
from shared_scoring.catalog.builds import changes_bosses, has_new_run_screen, rules_of_build
from shared_scoring.catalog.mod_versions import is_older
from shared_scoring.transcript.codec import printable

COMPANION_FOR_NEW_RUN_SCREEN = "1.1.0"

_INSTALL = "Run `runner setup install`."
_VERIFY = "`runner setup verify` finds out with one free game."


@dataclass(frozen=True)
class Concern:
    cause: str
    fix: str

    @property
    def warning(self) -> str:
        return f"Warning: {self.cause}. {self.fix}"


def require_working(mods: Mods) -> None:
    for kind, title in (("steamodded", "Steamodded"), ("balatrobot", "balatrobot")):
        if concern := _obstacle(mods, kind):
            raise GameFault(
                f"The game cannot be played without one working {title}, and {concern.cause}. {concern.fix} "
                "`--game practice` needs no mods."
            )


def ranking_concerns(mods: Mods, spec: GameSpec) -> list[Concern]:
    """Of mods that `require_working` has passed."""
    build = mods.loaded("steamodded")[0].version
    concerns = (build_concern(build), _run_screen(mods, build), _unlocking(mods, spec), other_mods(mods))
    return list(filter(None, concerns))


def build_concern(version: str | None) -> Concern | None:
    if version is None:
        return Concern("we do not know whether games on this Steamodded can be replayed", _VERIFY)
    if changes_bosses(version):
        return Concern(
            f"Steamodded {version} changes the bosses, so its games cannot be replayed and will not rank",
            f"Move it out of the Mods folder. {_INSTALL}",
        )
    if rules_of_build(version) is None:
        return Concern(f"we do not know whether games on Steamodded {version} can be replayed", _VERIFY)
    return None


def other_mods(mods: Mods) -> Concern | None:
    if not (names := ", ".join(printable(mod.path.name) for mod in mods.loaded("other"))):
        return None
    return Concern(
        f"other mods load too: {names}. One that adds content changes the draws, so that no game replays or ranks",
        f"Move each out of {shown(mods.folder)}, or put an empty {IGNORE_FILE} in its folder. Or: {_VERIFY}",
    )


def _obstacle(mods: Mods, kind: str) -> Concern | None:
    loaded = mods.loaded(kind)
    if kind == "steamodded" and len(loaded) > 1:
        return Concern(f"it would load {' and '.join(shown(mod.path) for mod in loaded)} together", "Keep one.")
    if any(not mod.lacks for mod in loaded):
        return None
    if loaded:
        return Concern(f"{shown(loaded[0].path)} lacks {', '.join(loaded[0].lacks)}", "Run `runner setup check`.")
    if disabled := mods.disabled(kind):
        return Concern(f"{shown(disabled[0].path)} is disabled", mods.how_to_enable(disabled[0].path))
    if kind == "balatrobot" and any(any(mod.path.glob("*/balatrobot.json")) for mod in mods.loaded("other")):
        return None  # Steamodded may find a mod that was unpacked one folder too deep
    return Concern(f"there is none in {shown(mods.folder)}", _INSTALL)


def _run_screen(mods: Mods, build: str | None) -> Concern | None:
    versions = [mod.version for mod in mods.loaded("companion")]
    is_cured = any(version and not is_older(version, COMPANION_FOR_NEW_RUN_SCREEN) for version in versions)
    if is_cured or not (build and has_new_run_screen(build)):
        return None
    return Concern(
        f"balatrobot cannot start a run on Steamodded {build} without the companion mod, "
        f"{COMPANION_FOR_NEW_RUN_SCREEN} or later",
        _companion_fix(mods),
    )


def _unlocking(mods: Mods, spec: GameSpec) -> Concern | None:
    effect = "so games will not rank unless the profile has everything unlocked and discovered"
    if not (spec.profile_slot and spec.auto_unlock):
        return Concern(f"the settings turn unlocking off, {effect}", "See `evalProfileSlot` and `autoUnlockAll`.")
    if any(not mod.lacks for mod in (*mods.loaded("companion"), *mods.loaded("evalatro"))):
        return None
    return Concern(f"the companion mod will not load, {effect}", _companion_fix(mods))


def _companion_fix(mods: Mods) -> str:
    return next((mods.how_to_enable(mod.path) for mod in mods.disabled("companion")), _INSTALL)
