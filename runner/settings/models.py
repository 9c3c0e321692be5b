"""Read which model plays: the one that the variables describe, or a preset from the config's `models`."""

import re
from dataclasses import dataclass
from typing import Any

from runner.players.player import MODEL_DECLARATIONS, ModelSpec
from runner.setting import Declaration, Setting, SettingsError
from runner.settings.sources import CONFIG_FILE, ENV_FILE, Sources
from shared_scoring.transcript.schema import LONGEST_NAME

_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]{0,63}|[A-Za-z_]{1,24}")
_WHAT_TO_SET = f"set BASE_URL, MODEL and, if the provider needs one, BASE_KEY in {ENV_FILE}"
# What an extra body may not set, since a transcript would misreport it or the reply's form would change.
_RESERVED = {
    **{
        name: f"use {each.key} ({each.variable}) instead"
        for each in MODEL_DECLARATIONS.values()
        for name in each.request
    },
    **dict.fromkeys(("messages", "input", "instructions", "system", "prompt"), "use --prompt-dir instead"),
    **dict.fromkeys(("stream", "n", "background", "conversation", "previous_response_id"), "remove it"),
}


@dataclass(frozen=True)
class Preset:
    """One entry of the config's `models`. Its members are parsed only when they are needed."""

    entry: Setting  # its value is the whole object
    members: dict[str, object]

    def __repr__(self) -> str:
        return f"Preset({self.entry.origin})"

    @property
    def name(self) -> str:
        """Return the preset's name, which defaults to its model's id."""
        named = self.find("name") or self.find("model")
        if named is None:
            raise self.entry.error("it needs a name, a baseURL and a model")
        return named.as_text()

    @property
    def label(self) -> str:
        """Name the preset in a message, even if it is broken."""
        try:
            return self.name
        except SettingsError:
            return self.entry.name

    @property
    def enabled(self) -> bool:
        """Say whether the preset plays in `bench --all`, and may be the default player."""
        switch = self.find(ENABLED.key)
        return switch is None or switch.as_switch()

    def find(self, key: str | None) -> Setting | None:
        """Return a member, or None if it is unset or blank. Case is forgiven, as `baseUrl` is an easy slip."""
        if key is None:
            return None
        value = self.members.get(key, {name.strip().lower(): v for name, v in self.members.items()}.get(key.lower()))
        setting = Setting(f"{key} of {self.entry.name}", value, self.entry.place)
        return None if setting.is_blank else setting


def _as_presets(models: Setting) -> list[Preset]:
    if not isinstance(models.value, list):
        raise models.error("expected a list of presets, in square brackets")
    presets = []
    for number, members in enumerate(models.value, 1):
        entry = Setting(f"preset {number} of {models.name}", members, models.place)
        if not isinstance(members, dict):
            raise entry.error("expected an object, in braces")
        if members:  # or it held only comments
            presets.append(Preset(entry, members))
    return presets


PRESETS = Declaration(None, "models", _as_presets)
ENABLED = Declaration(None, "enabled", Setting.as_switch)  # of a preset


def presets_of(sources: Sources) -> list[Preset]:
    """Return the config's presets, in order."""
    return sources.value(PRESETS) or []


def model_spec(sources: Sources, name: str | None = None) -> ModelSpec:
    """Return the model of that name, or with None the only one that can be meant. Another never takes its place."""
    presets = presets_of(sources)
    if name is None:
        if sources.find("MODEL") or sources.find("BASE_URL"):
            return _env_model(sources)
        enabled = [preset for preset in presets if preset.enabled]
        if len(enabled) == 1:
            return _preset_model(sources, enabled[0])
        cause = "several presets are enabled, and none was named" if enabled else "no model is configured"
        raise _no_model(sources, cause)

    wanted = name.strip().casefold()
    matches = [preset for preset in presets if preset.label.casefold() == wanted]
    if len(matches) > 1:
        raise matches[1].entry.error(f"it has the same name as {matches[0].entry.name}")
    if matches:
        return _preset_model(sources, matches[0])
    if wanted in _env_names(sources):
        return _env_model(sources)
    raise _no_model(sources, f"there is no player called {name!r}")


def names_a_model(sources: Sources, name: str) -> bool:
    """Say whether a name is a configured model's. It may look like `module:function`, as `llama3:8b` does."""
    return name.strip().casefold() in (*_env_names(sources), *(each.label.casefold() for each in presets_of(sources)))


def is_variable_name(text: str) -> bool:
    """Say whether text can be shown as a variable's name. People paste the key itself into `apiKeyEnv`."""
    return bool(_VARIABLE.fullmatch(text))


def configured_ids(sources: Sources) -> dict[str, str]:
    """Return the models' ids by case-folded name. A board ranks by id, but Evalatro's store keeps only the name."""
    pairs = [(preset.find("name"), preset.find("model")) for preset in presets_of(sources)]
    pairs.append((sources.find("MODEL_NAME"), sources.find("MODEL")))
    return {name.as_text().casefold(): model.as_text() for name, model in pairs if name and model}


def _env_names(sources: Sources) -> list[str]:
    return ["env", *(each.as_text().casefold() for each in map(sources.find, ("MODEL_NAME", "MODEL")) if each)]


def _no_model(sources: Sources, cause: str) -> SettingsError:
    from runner.players.baselines import BASELINES  # slow to import, and needed only here

    presets = ", ".join(preset.label for preset in presets_of(sources)) or "none"
    own = "name `env` for the model in BASE_URL and MODEL" if sources.find("MODEL") else _WHAT_TO_SET
    return SettingsError(
        f"{cause}: {own}, or name a preset from {CONFIG_FILE} ({presets}) or a baseline ({', '.join(BASELINES)})"
    )


def _env_model(sources: Sources) -> ModelSpec:
    url, model = sources.find("BASE_URL"), sources.find("MODEL")
    if url and model:
        return _spec({name: sources.find(each.variable) for name, each in MODEL_DECLARATIONS.items()})
    if given := url or model:
        raise _no_model(sources, f"{given.origin} is set, but {'MODEL' if url else 'BASE_URL'} is not")
    raise _no_model(sources, f"no model is configured in {ENV_FILE}")


def _preset_model(sources: Sources, preset: Preset) -> ModelSpec:
    given = {
        name: preset.find(each.key) if each.key else sources.find(each.variable)
        for name, each in MODEL_DECLARATIONS.items()
    }
    if not (given["base_url"] and given["model_id"]):
        raise preset.entry.error(f"it needs a {'model' if given['base_url'] else 'baseURL'}")
    if variable := given["api_key"]:
        given["api_key"] = _key_named_by(sources, variable)
    elif pasted := preset.find("apiKey"):
        raise pasted.error(f"keys are not read from here; put it in {ENV_FILE}, and name its variable in apiKeyEnv")
    return _spec(given)


def _key_named_by(sources: Sources, variable: Setting) -> Setting:
    if key := sources.find(variable.as_text()):
        return key
    if is_variable_name(variable.as_text()):
        raise variable.error(f"{variable.as_text()} is not set; put the key in it, in {ENV_FILE} or the environment")
    raise variable.error(f"expected the name of a variable in {ENV_FILE} that holds the key, not the key itself")


def _spec(found: dict[str, Setting | None]) -> ModelSpec:
    """Parse a model's settings, by field, and fill in the defaults that follow from other settings."""
    given = {name: setting for name, setting in found.items() if setting}
    values: dict[str, Any] = {name: MODEL_DECLARATIONS[name].parse(setting) for name, setting in given.items()}
    values.setdefault("name", values["model_id"][:LONGEST_NAME])
    if given["base_url"].as_url().path.rstrip("/").endswith("/responses"):
        values.setdefault("api", "responses")
    if "extra_body" in given:
        _refuse_reserved(given["extra_body"], values["extra_body"])
    return ModelSpec(**values)


def _refuse_reserved(setting: Setting, body: dict[str, Any]) -> None:
    names = [name.strip().lower() for name in body]
    names += [f"{name}.{inner}" for name, part in body.items() if isinstance(part, dict) for inner in part]
    for name in names:
        if fix := _RESERVED.get(name):
            raise setting.error(f"it may not set `{name}`, which the runner decides and records itself; {fix}")
