"""Which model plays: the one in `.env`, or a preset."""

import re
from collections.abc import Callable
from typing import Literal

from runner.players.player import Api, ModelSpec
from runner.settings.extra_body import extra_body
from runner.settings.presets import Preset, is_variable_name, presets_of
from runner.settings.setting import Setting, SettingsError
from runner.settings.sources import CONFIG_FILE, ENV_FILE, Sources
from shared_scoring.transcript.schema import LONGEST_ID, LONGEST_NAME

# A preset's keys, and the variables that say the same of the `.env` model.
VARIABLES = {
    "name": "MODEL_NAME",
    "baseURL": "BASE_URL",
    "model": "MODEL",
    "mode": "MODEL_MODE",
    "api": "MODEL_API",
    "temperature": "MODEL_TEMPERATURE",
    "topP": "MODEL_TOP_P",
    "extraBody": "MODEL_EXTRA_BODY",
    "maxTokens": "MODEL_MAX_TOKENS",
    "reasoningEffort": "MODEL_REASONING_EFFORT",
    "pricePerMTokIn": "MODEL_PRICE_IN",
    "pricePerMTokOut": "MODEL_PRICE_OUT",
}
_MODES: tuple[Literal["tools", "json"], ...] = ("tools", "json")
_APIS: tuple[Api, ...] = ("chat", "responses")
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_WHAT_TO_SET = f"set BASE_URL, MODEL and, if the provider needs one, BASE_KEY in {ENV_FILE}"


def model_spec(sources: Sources, name: str | None = None) -> ModelSpec:
    """The model of that name, or with None the only one that can be meant. Never another in its place."""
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
    matches = [preset for preset in presets if preset.name.casefold() == wanted]
    if len(matches) > 1:
        raise matches[1].entry.error(f"it has the same name as {matches[0].entry.name}")
    if matches:
        return _preset_model(sources, matches[0])
    if wanted in _env_names(sources):
        return _env_model(sources)
    raise _no_model(sources, f"there is no player called {name!r}")


def names_a_model(sources: Sources, name: str) -> bool:
    """A model's name may look like `module:function`, as `llama3:8b` does."""
    return name.strip().casefold() in (*_env_names(sources), *(each.name.casefold() for each in presets_of(sources)))


def _env_names(sources: Sources) -> list[str]:
    return ["env", *(each.as_text().casefold() for each in map(sources.find, ("MODEL_NAME", "MODEL")) if each)]


def _no_model(sources: Sources, cause: str) -> SettingsError:
    from runner.players.baselines import BASELINES  # slow to import, and needed only here

    presets = ", ".join(preset.name for preset in presets_of(sources)) or "none"
    own = "name `env` for the model in BASE_URL and MODEL" if sources.find("MODEL") else _WHAT_TO_SET
    return SettingsError(
        f"{cause}: {own}, or name a preset from {CONFIG_FILE} ({presets}) or a baseline ({', '.join(BASELINES)})"
    )


def _env_model(sources: Sources) -> ModelSpec:
    url, model = sources.find("BASE_URL"), sources.find("MODEL")
    if url and model:
        return _spec(sources, lambda key: sources.find(VARIABLES.get(key)), url, model, sources.find("BASE_KEY"))
    if given := url or model:
        raise _no_model(sources, f"{given.origin} is set, but {'MODEL' if url else 'BASE_URL'} is not")
    raise _no_model(sources, f"no model is configured in {ENV_FILE}")


def _preset_model(sources: Sources, preset: Preset) -> ModelSpec:
    url, model, key = preset.find("baseURL"), preset.find("model"), None
    if url is None or model is None:
        raise preset.entry.error(f"it needs a {'model' if url else 'baseURL'}")
    if variable := preset.find("apiKeyEnv"):
        key = sources.find(variable.as_text())
        if key is None and is_variable_name(variable.as_text()):
            raise variable.error(
                f"{variable.as_text()} is not set; put the key in it, in {ENV_FILE} or the environment"
            )
        if key is None:
            raise variable.error(
                f"expected the name of a variable in {ENV_FILE} that holds the key, not the key itself"
            )
    elif pasted := preset.find("apiKey"):
        raise pasted.error(f"keys are not read from here; put it in {ENV_FILE}, and name its variable in apiKeyEnv")
    return _spec(sources, preset.find, url, model, key)


def _spec(
    sources: Sources, find: Callable[[str], Setting | None], url: Setting, model: Setting, key: Setting | None
) -> ModelSpec:
    name, mode, effort, headers = find("name"), find("mode"), find("reasoningEffort"), find("extraHeaders")
    temperature, max_tokens = find("temperature"), find("maxTokens")
    top_p, body = find("topP"), find("extraBody")
    price_in, price_out = find("pricePerMTokIn"), find("pricePerMTokOut")
    timeout = sources.find("LLM_REQUEST_TIMEOUT_MS")
    return ModelSpec(
        name=_label(name, LONGEST_NAME) if name else model.as_text()[:LONGEST_NAME],
        model_id=_label(model, LONGEST_ID),
        base_url=_base_url(url),
        api_key=key.as_header().removeprefix("Bearer ").strip() if key else "",
        extra_headers=_headers(headers) if headers else {},
        mode=mode.as_choice(_MODES) if mode else ModelSpec.mode,
        api=_api(find("api"), url),
        temperature=temperature.as_number(0, 10) if temperature else ModelSpec.temperature,
        top_p=top_p.as_number(0, 1) if top_p else None,
        extra_body=extra_body(body) if body else {},
        max_tokens=max_tokens.as_whole(1) if max_tokens else ModelSpec.max_tokens,
        reasoning_effort=_label(effort, LONGEST_NAME).lower() if effort else None,
        price_in=price_in.as_number() if price_in else None,
        price_out=price_out.as_number() if price_out else None,
        timeout=timeout.as_whole(1) / 1_000 if timeout else ModelSpec.timeout,
    )


def _label(setting: Setting, longest: int) -> str:
    text = setting.as_text()
    if len(text) > longest:
        raise setting.error(f"it is longer than {longest} characters")
    if not text.isprintable() or re.search("[\u2018\u201c]", text[0]):
        raise setting.error("it holds a curly quote, a line break or an invisible character")
    return text


def _api(setting: Setting | None, url: Setting) -> Api | None:
    if setting:
        return setting.as_choice(_APIS)
    return "responses" if url.as_url().path.rstrip("/").endswith("/responses") else None


def _base_url(setting: Setting) -> str:
    address, mark, query = str(setting.as_url().copy_with(fragment=None)).partition("?")
    return address.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses").rstrip("/") + mark + query


def _headers(setting: Setting) -> dict[str, str]:
    if not isinstance(setting.value, dict):
        raise setting.error("expected an object of header names and values, in braces")
    headers = {}
    for number, (name, value) in enumerate(setting.value.items(), 1):
        text = str(value) if type(value) in (int, float) else value
        header = Setting(f"header {number} of {setting.name}", text, setting.place)
        if not _HEADER_NAME.fullmatch(name.strip()):
            raise header.error("its name holds a space, a colon or another character that HTTP cannot send")
        headers[name.strip()] = header.as_header()
    return headers
