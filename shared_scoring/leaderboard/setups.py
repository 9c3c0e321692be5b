"""A setup: what shaped play besides the model and its effort. Runs of different setups are never pooled."""

import hashlib
import re
from typing import Any

import msgspec
from msgspec import Struct

from shared_scoring.transcript.schema import Model

_ID_DIGITS = 16
_HASH_SHOWN = 8
_VALUE_SHOWN = 12

# A setting that is not here is labelled by its field's name.
_WORDS = {"maxTokens": "max tokens", "topP": "top p", "extraBody": "extra body"}


class Setup(Struct, frozen=True, order=True):
    digest: str  # 64 hex digits
    label: str  # for people; two setups may share one

    @property
    def id(self) -> str:
        return self.digest[:_ID_DIGITS]


def setup_of(model: Model, code_hash: str) -> Setup:
    """Only what is present enters the digest, so a new optional setting leaves older setups as they were."""
    source, source_hash = ("prompt", model.prompt_hash) if model.prompt_hash else ("code", code_hash)
    sampling = _sampling(model)
    document = {source: source_hash, "mode": model.mode, "sampling": sampling}
    words = [f"{source} {_short(source_hash) or 'unknown'}", model.mode]
    words += [f"{_WORDS.get(name, name)} {_shown(value)}" for name, value in sampling.items()]
    if model.mixed:
        document["mixed"] = "yes"
        words.append("mixed")
    digest = hashlib.sha256(msgspec.json.encode(document, order="sorted")).hexdigest()
    return Setup(digest, ", ".join(words))


def body_digest(extra_body: dict[str, Any]) -> str | None:
    """All that is recorded of an `extraBody`. The order of its keys does not matter, and JSON's 1.0 is its 1."""
    if not extra_body:
        return None
    return f"sha256:{hashlib.sha256(msgspec.json.encode(_plain(extra_body), order='sorted')).hexdigest()}"


def _sampling(model: Model) -> dict[str, Any]:
    """As the user asked for it, since a provider may refuse a setting in some games of a bench and not in others.

    The effort names a row of its own, and the tool choice follows from the mode. JSON's 1.0 is its 1.
    """
    settings: dict[str, Any] = msgspec.to_builtins(model.asked_settings or model.settings) or {}
    return {name: _plain(value) for name, value in settings.items() if name not in ("reasoningEffort", "toolChoice")}


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _shown(value: object) -> str:
    if isinstance(value, int | float):
        return str(value)
    text = str(value)
    return _short(text) if text.startswith("sha256:") else _word(text)[:_VALUE_SHOWN]


def _short(digest: str) -> str:
    return _word(digest.removeprefix("sha256:"))[:_HASH_SHOWN]


def _word(text: str) -> str:
    """A label is public, so it keeps too little of a client's text to hold an address or a key."""
    return re.sub(r"[^A-Za-z0-9]", "", text)
