"""Where and how a game is played, as the user has configured it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, get_args

from runner.rpc import DEFAULT_PORT
from runner.setting import Declaration, Setting, choice, milliseconds, whole

GameMode = Literal["spawn", "attach", "practice", "hosted"]


@dataclass(frozen=True, kw_only=True)
class GameSpec:
    """The settings that say which game to open, and where it is."""

    mode: Annotated[GameMode, Declaration("LAUNCH_MODE", "launchMode", choice(get_args(GameMode)), "public")] = "spawn"
    # The first job's; each further job takes the next.
    port: Annotated[int, Declaration(None, "basePort", whole(1, 65_535))] = DEFAULT_PORT
    balatro_path: Annotated[Path | None, Declaration(None, "balatroPath", Setting.as_path)] = None
    lovely_path: Annotated[Path | None, Declaration(None, "lovelyPath", Setting.as_path)] = None
    startup_wait: Annotated[float, Declaration(None, "startupWaitMs", milliseconds())] = 60.0  # seconds
    # 0 plays on the user's own profile.
    profile_slot: Annotated[int, Declaration("EVALATRO_PROFILE_SLOT", "evalProfileSlot", whole(0, 3), "public")] = 2
    auto_unlock: Annotated[bool, Declaration("EVALATRO_AUTO_UNLOCK", "autoUnlockAll", Setting.as_switch, "public")] = (
        True
    )
