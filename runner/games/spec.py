"""Where and how a game is played, as the user has configured it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from runner.rpc import DEFAULT_PORT

GameMode = Literal["spawn", "attach", "practice", "hosted"]


@dataclass(frozen=True, kw_only=True)
class GameSpec:
    mode: GameMode = "spawn"
    port: int = DEFAULT_PORT  # the first job's; each further job takes the next
    balatro_path: Path | None = None
    lovely_path: Path | None = None
    startup_wait: float = 60.0  # seconds
    profile_slot: int = 2  # 0 plays on the user's own profile
    auto_unlock: bool = True
