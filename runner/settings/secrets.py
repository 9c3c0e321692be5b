"""Which settings are private. Overridden and malformed ones count too, so nothing here raises."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from runner.players.player import ModelSpec
from runner.settings.extra_body import parsed_body
from runner.settings.presets import Preset, is_variable_name, presets_of
from runner.settings.setting import Setting, SettingsError
from runner.settings.sources import Sources

# Sent with every run, or mere switches and numbers.
_PUBLISHED = re.compile(
    r"MODEL(_(NAME|MODE|API|TEMPERATURE|TOP_P|MAX_TOKENS|REASONING_EFFORT|PRICE_IN|PRICE_OUT))?|LLM_REQUEST_TIMEOUT_MS"
    r"|SUBMIT|SUBMITTER|SEEDS?|RUNS_PER_SEED|DECK|STAKE|TARGET_ANTE|LAUNCH_MODE|EVALATRO_(PROFILE_SLOT|AUTO_UNLOCK)",
    re.IGNORECASE,
)
# Messages must be able to name these. A password or a home folder within one is still hidden.
_PLACES = ("SUBMIT_URL", "LIVE_INGEST_URL", "RUNS_DIR", "BALATRO_CONFIG")
_CREDENTIAL = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|AUTHORIZATION)$", re.IGNORECASE)
# In an extra body these list providers. The one that serves a move names itself, and that must stay readable.
_ROUTING = ("order", "only", "ignore")


@dataclass(repr=False)
class Secrets:
    keys: set[str] = field(default_factory=set)
    values: set[str] = field(default_factory=set)  # private, though perhaps no credential
    base_urls: set[str] = field(default_factory=set)
    board_urls: set[str] = field(default_factory=set)
    published: set[str] = field(default_factory=set)


def secrets_of(sources: Sources, spec: ModelSpec | None) -> Secrets:
    found = Secrets()
    for layer in sources.layers():
        found.base_urls |= _text(layer.find("BASE_URL"))
        found.board_urls |= _text(layer.find("SUBMIT_URL", "submitUrl"))
        found.board_urls |= _text(layer.find("LIVE_INGEST_URL", "liveIngestUrl"))
        found.keys |= _text(layer.find("LIVE_INGEST_KEY", "liveIngestKey"))
        _add_extra_body(found, layer.find("MODEL_EXTRA_BODY"))
    for name, setting in [*sources.environment.items(), *sources.env_file.items()]:
        if _PUBLISHED.fullmatch(name):
            found.published |= _text(setting)
        elif _CREDENTIAL.search(name):
            found.keys |= _text(setting)
    for name, setting in sources.env_file.items():
        if not _PUBLISHED.fullmatch(name) and name.upper() not in (*_PLACES, "BASE_URL"):
            found.values |= _text(setting)
    with suppress(SettingsError):
        for preset in presets_of(sources):
            _add_preset(found, sources, preset)
    if spec:
        found.keys.add(spec.api_key)
        found.base_urls.add(spec.base_url)
        found.published |= {spec.name, spec.model_id}
        _add_headers(found, spec.extra_headers)
        _add_texts(found, spec.extra_body)
    return found


def _add_preset(found: Secrets, sources: Sources, preset: Preset) -> None:
    found.base_urls |= _text(preset.find("baseURL"))
    found.published |= _text(preset.find("name")) | _text(preset.find("model"))
    found.keys |= _text(preset.find("apiKey"))
    for variable in _text(preset.find("apiKeyEnv")):
        for layer in sources.layers():
            found.keys |= _text(layer.find(variable))
        if not is_variable_name(variable):
            found.keys.add(variable)
    if headers := preset.find("extraHeaders"):
        _add_headers(found, headers.value)
    _add_extra_body(found, preset.find("extraBody"))


def _add_extra_body(found: Secrets, setting: Setting | None) -> None:
    with suppress(SettingsError):
        _add_texts(found, setting and parsed_body(setting))


def _add_texts(found: Secrets, value: object, name: str = "") -> None:
    if isinstance(value, str):
        (found.keys if _CREDENTIAL.search(name) else found.values).add(value.strip())
    elif isinstance(value, dict):
        for key, part in value.items():
            _add_texts(found, part, key)
    elif isinstance(value, list) and name not in _ROUTING:
        for part in value:
            _add_texts(found, part, name)


def _add_headers(found: Secrets, headers: object) -> None:
    for name, value in headers.items() if isinstance(headers, dict) else ():
        (found.keys if _CREDENTIAL.search(name) else found.values).add(str(value).strip())


def _text(setting: Setting | None) -> set[str]:
    return {setting.value.strip()} if setting and isinstance(setting.value, str) else set()
