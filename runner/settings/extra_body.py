"""`extraBody`: fields of the provider's own, added to every request. Any value in it may be a secret."""

import json
from typing import Any

import msgspec

from runner.settings.setting import Setting

# Fields that a transcript would misreport, or that change the reply's form, each with the setting to use instead.
_RESERVED = {
    **dict.fromkeys(("model", "models"), "model (MODEL)"),
    **dict.fromkeys(("messages", "input", "instructions", "system", "prompt"), "--prompt-dir"),
    **dict.fromkeys(("tools", "tool_choice", "functions", "function_call", "response_format"), "mode (MODEL_MODE)"),
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens"), "maxTokens (MODEL_MAX_TOKENS)"),
    **dict.fromkeys(("reasoning_effort", "reasoning.effort"), "reasoningEffort (MODEL_REASONING_EFFORT)"),
    "temperature": "temperature (MODEL_TEMPERATURE)",
    "top_p": "topP (MODEL_TOP_P)",
    **dict.fromkeys(("stream", "n", "background", "conversation", "previous_response_id"), ""),
}
_DEEPEST = 32


def extra_body(setting: Setting) -> dict[str, Any]:
    body = parsed_body(setting)
    names = [name.strip().lower() for name in body]
    if isinstance(body.get("reasoning"), dict) and "effort" in body["reasoning"]:
        names.append("reasoning.effort")
    for name in names:
        if name in _RESERVED:
            fix = f"use {_RESERVED[name]} instead" if _RESERVED[name] else "remove it"
            raise setting.error(f"it may not set `{name}`, which the runner decides and records itself; {fix}")
    return body


def parsed_body(setting: Setting) -> dict[str, Any]:
    """A variable holds it as JSON text."""
    try:
        body = msgspec.json.decode(setting.value) if isinstance(setting.value, str) else setting.value
        json.dumps(body, allow_nan=False, ensure_ascii=False).encode()
    except msgspec.DecodeError as error:
        raise setting.error(f"{error}; write one JSON object, with straight double quotes inside it") from None
    except (ValueError, RecursionError):
        raise setting.error("it holds a number or a character that JSON cannot carry") from None
    if not isinstance(body, dict):
        raise setting.error("expected a JSON object, in braces")
    if _is_deeper(body, _DEEPEST):
        raise setting.error(f"it is nested more than {_DEEPEST} deep")
    return body


def _is_deeper(value: object, levels: int) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(not levels or _is_deeper(part, levels - 1) for part in parts)
