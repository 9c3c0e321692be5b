"""Read the user's settings: the environment over `.env` over `balatro.config.json`. `runner.setting` says how."""

from runner.setting import Setting, SettingsError
from runner.settings.general import (
    DEFAULT_SEEDS,
    DEFAULT_SUBMIT_URL,
    PlaySettings,
    SubmitSettings,
    game_spec,
    parse_seeds,
    play_settings,
    runs_dir,
    submit_settings,
)
from runner.settings.models import model_spec
from runner.settings.sources import Sources, load_sources

__all__ = [
    "DEFAULT_SEEDS",
    "DEFAULT_SUBMIT_URL",
    "PlaySettings",
    "Setting",
    "SettingsError",
    "Sources",
    "SubmitSettings",
    "game_spec",
    "load_sources",
    "model_spec",
    "parse_seeds",
    "play_settings",
    "runs_dir",
    "submit_settings",
]
