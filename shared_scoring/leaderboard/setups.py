"""Which entry a player's games belong to: its model, its effort, and its setup, which is all else that shaped play.

Runs of different setups are never pooled.
"""

import hashlib
import re
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from shared_scoring.leaderboard.names import model_key, row_name
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.schema import Model

AGENT_PREFIX = "agent/"  # of the model id, so that a user's code is never ranked as the model that it may call
BASELINE_PREFIX = "baseline/"

# Release 0.6.0's code hash. The baselines still play as they did then, so their entries keep their addresses.
_BASELINE_CODE = "sha256:fff474cf0c66c03dcb4779d3c2ed7c2dd9a50b51144e18e2f7b980c3fc97209c"
_AGENT_CODE = "custom"

_ID_DIGITS = 16
_HASH_SHOWN = 8
_VALUE_SHOWN = 12

# A setting that is not here is labelled by its field's name.
_WORDS = {"maxTokens": "max tokens", "topP": "top p", "extraBody": "extra body"}


class Setup(Struct, frozen=True, order=True):
    """The prompt, mode and sampling that a game was played with."""

    digest: str  # 64 hex digits
    label: str  # for people; two setups may share one

    @property
    def id(self) -> str:
        return self.digest[:_ID_DIGITS]


class PlayerIdentity(NamedTuple):
    """What one submitter's games on one track must share to be one entry."""

    model_id: str
    effort: str
    setup: Setup


def identity_of(model: Model, code_hash: str) -> PlayerIdentity:
    """Return who played. A ranking groups runs by this, and a bench tells by it which games are already played."""
    model_id, effort = model_and_effort(model)
    return PlayerIdentity(model_key(model_id), row_name(effort), setup_of(model, code_hash))


def model_and_effort(model: Model) -> tuple[str, str]:
    """Return the model id and effort as a run hash covers them, which is folded less than in an entry."""
    effort = (model.settings and model.settings.reasoning_effort) or ""
    return printable(model_label(model).casefold()), printable(effort.strip().casefold())


def model_label(model: Model) -> str:
    """Return the model's id, or else its name. It is never blank, since a row's links need something to name."""
    return model.model_id.strip() or model.name.strip() or "unnamed"


def is_program(model: Model) -> bool:
    """Return whether the player is a baseline or a user's agent, and so reads no prompt of the runner's."""
    return model.model_id.startswith((AGENT_PREFIX, BASELINE_PREFIX)) and not (model.prompt_hash or model.settings)


def setup_of(model: Model, code_hash: str) -> Setup:
    """Return the setup of a player in the build with this code hash.

    The build stands for a model's prompt where none is recorded. It says nothing of a baseline or an agent, whose id
    changes when it does, so no release splits their entries.
    """
    if is_program(model):
        code_hash = _BASELINE_CODE if model.model_id.startswith(BASELINE_PREFIX) else _AGENT_CODE
    return setup_by_build(model, code_hash)


def setup_by_build(model: Model, code_hash: str) -> Setup:
    """Return the setup in which the code hash stands for any missing prompt, as in snapshots made before 0.7.0.

    Only what is present enters the digest, so a new optional setting leaves older setups as they were.
    """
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
    """Return all that is recorded of an `extraBody`. The order of its keys does not matter, nor 1.0 for 1."""
    if not extra_body:
        return None
    return f"sha256:{hashlib.sha256(msgspec.json.encode(_plain(extra_body), order='sorted')).hexdigest()}"


def _sampling(model: Model) -> dict[str, Any]:
    """Return the settings that the user asked for, since a provider may refuse one in only some games of a bench.

    The effort names a row of its own, and the tool choice follows from the mode.
    """
    settings: dict[str, Any] = msgspec.to_builtins(model.asked_settings or model.settings) or {}
    return {name: _plain(value) for name, value in settings.items() if name not in ("reasoningEffort", "toolChoice")}


def _plain(value: object) -> object:
    """Write whole floats as integers, since JSON's 1.0 is its 1."""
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
    """Keep only letters and digits, so that a public label cannot hold an address or a key."""
    return re.sub(r"[^A-Za-z0-9]", "", text)
