"""Pickle a practice game without the user's secrets, which its scrubber and settings hold."""

import io
import pickle
from pathlib import Path
from typing import Any

from runner.games.practice import PracticeLink
from runner.privacy import Scrubber
from runner.session.session import Session
from runner.settings import PlaySettings


def rules_of(settings: PlaySettings) -> PlaySettings:
    """Return only the settings that decide how a game goes."""
    return PlaySettings(
        deck=settings.deck,
        stake=settings.stake,
        target_ante=settings.target_ante,
        max_decisions=settings.max_decisions,
        max_consecutive_illegal=settings.max_consecutive_illegal,
        runs_dir=Path(),
    )


def dump_game(game: Session) -> bytes:
    """Pickle a copy of a game, which has no journal, with a name in place of each part that stays behind."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> str | None:
            return type(value).__name__ if isinstance(value, Scrubber | PlaySettings | PracticeLink) else None

    file = io.BytesIO()
    Pickler(file).dump(game.copy())
    return file.getvalue()


def load_game(data: bytes, scrubber: Scrubber, settings: PlaySettings) -> Session:
    """Restore what `dump_game` made, with this process's scrubber."""
    parts = {type(part).__name__: part for part in (scrubber, settings, PracticeLink())}

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: Any) -> object:
            return parts[name]

    game: Session = Unpickler(io.BytesIO(data)).load()
    return game
