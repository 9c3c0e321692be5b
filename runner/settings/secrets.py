"""Collect the settings that the scrubber hides. Overridden and malformed ones count too, so nothing here raises."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from runner.players.player import MODEL_DECLARATIONS, ModelSpec
from runner.setting import Secrecy, Setting, SettingsError
from runner.settings.general import GENERAL_DECLARATIONS
from runner.settings.models import Preset, is_variable_name, presets_of
from runner.settings.sources import Sources

_SECRECY = {
    variable: each.secrecy
    for each in (*GENERAL_DECLARATIONS, *MODEL_DECLARATIONS.values())
    for variable in (each.variable, each.alias)
    if variable
}
_CREDENTIAL = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|AUTHORIZATION)$", re.IGNORECASE)
# In an extra body these list providers. The one that serves a move names itself, and that must stay readable.
_ROUTING = ("order", "only", "ignore")


@dataclass(repr=False)
class Secrets:
    """The texts that the scrubber hides, by kind, and the published ones that it must leave alone."""

    keys: set[str] = field(default_factory=set)
    values: set[str] = field(default_factory=set)  # private, though perhaps no credential
    base_urls: set[str] = field(default_factory=set)
    board_urls: set[str] = field(default_factory=set)
    published: set[str] = field(default_factory=set)


def secrets_of(sources: Sources, spec: ModelSpec | None) -> Secrets:
    """Collect the secrets of every place and preset, and of `spec`, which may come from none of them."""
    found = Secrets()
    for layer in sources.layers():
        for each in GENERAL_DECLARATIONS:
            _add_setting(found, each.secrecy, layer.find(each.variable, each.key))
        for each in MODEL_DECLARATIONS.values():
            _add_setting(found, each.secrecy, layer.find(each.variable))
    for name, setting in [*sources.environment.items(), *sources.env_file.items()]:
        if _SECRECY.get(name.upper()) == "public":
            found.published |= _text(setting)
        elif _CREDENTIAL.search(name):
            found.keys |= _text(setting)
    for name, setting in sources.env_file.items():
        if _SECRECY.get(name.upper()) not in ("public", "place", "board_url", "base_url"):
            found.values |= _text(setting)
    with suppress(SettingsError):
        for preset in presets_of(sources):
            _add_preset(found, sources, preset)
    if spec:
        found.published |= {spec.name, spec.model_id}
        for name, each in MODEL_DECLARATIONS.items():
            _add_value(found, each.secrecy, getattr(spec, name))
    return found


def _add_preset(found: Secrets, sources: Sources, preset: Preset) -> None:
    found.published |= _text(preset.find("name")) | _text(preset.find("model"))
    found.keys |= _text(preset.find("apiKey"))
    for name, each in MODEL_DECLARATIONS.items():
        if name != "api_key":  # for which a preset holds only a variable's name
            _add_setting(found, each.secrecy, preset.find(each.key))
    for variable in _text(preset.find("apiKeyEnv")):
        for layer in sources.layers():
            found.keys |= _text(layer.find(variable))
        if not is_variable_name(variable):
            found.keys.add(variable)


def _add_setting(found: Secrets, secrecy: Secrecy, setting: Setting | None) -> None:
    if setting:
        with suppress(SettingsError):
            _add_value(found, secrecy, setting.as_object() if secrecy == "body" else setting.value)


def _add_value(found: Secrets, secrecy: Secrecy, value: object) -> None:
    texts = {"key": found.keys, "base_url": found.base_urls, "board_url": found.board_urls}
    if secrecy in texts and isinstance(value, str):
        texts[secrecy].add(value.strip())
    elif secrecy == "body":
        _add_texts(found, value)
    elif secrecy == "headers" and isinstance(value, dict):
        _add_texts(found, {name: str(header) for name, header in value.items()})


def _add_texts(found: Secrets, value: object, name: str = "") -> None:
    if isinstance(value, str):
        (found.keys if _CREDENTIAL.search(name) else found.values).add(value.strip())
    elif isinstance(value, dict):
        for key, part in value.items():
            _add_texts(found, part, key)
    elif isinstance(value, list) and name not in _ROUTING:
        for part in value:
            _add_texts(found, part, name)


def _text(setting: Setting | None) -> set[str]:
    return {setting.value.strip()} if setting and isinstance(setting.value, str) else set()
