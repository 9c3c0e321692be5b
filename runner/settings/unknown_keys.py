"""Warn of names in the settings files that nothing declares. A misspelt one would spoil a paid run in silence."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from difflib import get_close_matches

from runner.players.player import MODEL_DECLARATIONS
from runner.setting import SettingsError
from runner.settings.general import GENERAL_DECLARATIONS
from runner.settings.models import ENABLED, presets_of
from runner.settings.sources import Sources

CONFIG_KEYS = tuple(each.key for each in GENERAL_DECLARATIONS if each.key)
_PRESET_KEYS = tuple(each.key for each in (*MODEL_DECLARATIONS.values(), ENABLED) if each.key)
# A preset may keep its key under any name, so a near miss of `BASE_KEY` is no mistake.
_MODEL_VARIABLES = tuple(
    each.variable for each in MODEL_DECLARATIONS.values() if each.variable and each.key and each.secrecy != "key"
)

_SHOWN = re.compile(r"[A-Za-z_ .-]{1,32}[0-9]{0,3}")  # any other may be a pasted secret


def unknown_keys(sources: Sources) -> list[str]:
    """Return a warning for each unknown name. Faults that stop a command are left for whatever reads the setting."""
    return [*_of_config(sources), *_of_presets(sources), *_of_env_file(sources)]


def _of_config(sources: Sources) -> Iterator[str]:
    for key, setting in sources.config.items():
        if _is_among(key, _PRESET_KEYS) and key.lower() != "model":
            yield _warning(key, setting.place, "; it belongs in a preset, under `models`")
        elif not _is_among(key, (*CONFIG_KEYS, "$schema")):
            yield _warning(key, setting.place, _suggestion(key, CONFIG_KEYS))


def _of_presets(sources: Sources) -> Iterator[str]:
    with suppress(SettingsError):
        for preset in presets_of(sources):
            for key in preset.members:
                if _is_among(key, CONFIG_KEYS) and key.lower() != "models":
                    yield _warning(key, preset.entry.origin, "; it belongs at the top of the file")
                elif not _is_among(key, _PRESET_KEYS):
                    advice = _suggestion(key, _PRESET_KEYS) or "; a provider's own fields go in `extraBody`"
                    yield _warning(key, preset.entry.origin, advice)


def _of_env_file(sources: Sources) -> Iterator[str]:
    """Warn only of a near miss of a model's variable, since other programs keep theirs in `.env` too."""
    known = _MODEL_VARIABLES
    for name, setting in sources.env_file.items():
        if not _is_among(name, known) and not name.upper().endswith(("KEY", "TOKEN")):
            spellings = (name, f"MODEL_{name}")
            if advice := next(filter(None, (_suggestion(each, known, likeness=0.9) for each in spellings)), ""):
                yield _warning(name, setting.place, advice)


def _is_among(key: str, known: Collection[str]) -> bool:
    return key.strip().lower() in map(str.lower, known)


def _suggestion(key: str, known: Collection[str], likeness: float = 0.65) -> str:
    by_letters = {_letters(name): name for name in known}
    nearest = get_close_matches(_letters(key), by_letters, 1, likeness)
    return f"; did you mean `{by_letters[nearest[0]]}`?" if nearest else ""


def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _warning(key: str, place: str, advice: str) -> str:
    return f"{place}: {f'`{key}`' if _SHOWN.fullmatch(key) else 'one key'} is unknown and has no effect{advice}"
