"""The user's settings: the environment over `.env` over `balatro.config.json`. One module for each group of keys."""

from runner.settings.setting import Setting, SettingsError
from runner.settings.sources import Sources, load_sources
from runner.settings.submission import DEFAULT_SUBMIT_URL, SubmitSettings, submit_settings

__all__ = [
    "DEFAULT_SUBMIT_URL",
    "Setting",
    "SettingsError",
    "Sources",
    "SubmitSettings",
    "load_sources",
    "submit_settings",
]
