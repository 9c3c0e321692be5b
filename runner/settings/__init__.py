"""The user's settings: the environment over `.env` over `balatro.config.json`. One module for each group of keys."""

from runner.settings.game import game_spec
from runner.settings.models import model_spec
from runner.settings.play import DEFAULT_SEEDS, PlaySettings, parse_seeds, play_settings, runs_dir
from runner.settings.setting import Setting, SettingsError
from runner.settings.sources import Sources, load_sources
from runner.settings.submission import DEFAULT_SUBMIT_URL, SubmitSettings, submit_settings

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
