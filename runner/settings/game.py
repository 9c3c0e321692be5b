"""Which game is played, and how it is launched."""

from typing import get_args

from runner.games.spec import GameMode, GameSpec
from runner.settings.sources import Sources

_PROFILE_SLOTS = 3


def game_spec(sources: Sources) -> GameSpec:
    default = GameSpec()
    mode = sources.find("LAUNCH_MODE", "launchMode")
    port = sources.find(None, "basePort")
    balatro = sources.find(None, "balatroPath")
    lovely = sources.find(None, "lovelyPath")
    wait = sources.find(None, "startupWaitMs")
    slot = sources.find("EVALATRO_PROFILE_SLOT", "evalProfileSlot")
    unlock = sources.find("EVALATRO_AUTO_UNLOCK", "autoUnlockAll")
    return GameSpec(
        mode=mode.as_choice(get_args(GameMode)) if mode else default.mode,
        port=port.as_whole(1, 65_535) if port else default.port,
        balatro_path=balatro.as_path() if balatro else None,
        lovely_path=lovely.as_path() if lovely else None,
        startup_wait=wait.as_whole() / 1_000 if wait else default.startup_wait,
        profile_slot=slot.as_whole(0, _PROFILE_SLOTS) if slot else default.profile_slot,
        auto_unlock=unlock.as_switch() if unlock else default.auto_unlock,
    )
