"""Find the move in a model's answer. The same rules hold for every model, and each repair is named."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, Literal

from msgspec import Struct

from runner.players.llm.replies import Answer
from runner.players.llm.values import Json, as_list, as_object, as_text, decoded
from shared_scoring.actions import ACTIONS

Cause = Literal["text_only", "empty", "cut_off", "unclosed_thinking", "ambiguous", "bad_arguments", "rejected"]

_NAME_KEYS = ("tool", "name", "action", "command")
_ARGUMENT_KEYS = ("args", "arguments", "parameters")
_OPENING = re.compile(r"<think(?:ing)?>", re.IGNORECASE)
_CLOSING = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_OBJECT_START = re.compile(r'\{\s*"')
# A server that cannot parse a call may pass it on as text. It is as malformed as one that another server refuses.
_BEGUN_CALL = re.compile(rf"""(?:\{{\s*["'](?:{"|".join(_NAME_KEYS)})["']\s*:\s*["']|<function=|\[TOOL_CALLS\])(\w+)""")
_TEMPLATE_TOKEN = re.compile(r"<[^<>\s]{1,60}>|\[/?[A-Z_]{1,30}\]|<[|\uff5c]")
_MOST_STARTS = 1_000  # each failed start may scan the rest of the text
_DECODER = json.JSONDecoder(strict=False)


class FoundMove(Struct, frozen=True):
    """The call in an answer, and the repairs that it needed. It may still be illegal."""

    tool: str
    args: Any
    repairs: tuple[str, ...] = ()
    reasoning: str | None = None  # given where the content is nothing but the move


class NoMove(Struct, frozen=True):
    """Why an answer holds no call that can be read."""

    cause: Cause
    raw: str = ""  # the call that could not be read


def find_move(answer: Answer, offered: Collection[str], mode: str) -> FoundMove | NoMove:
    """Return an answer's first call, or else one written in its text.

    `finish_reason` never decides whether there is a call: https://github.com/vllm-project/vllm/issues/53255
    """
    cut_off = answer.cut_off
    if answer.calls:
        call = answer.calls[0]
        move = _move(as_text(call.get("name")), call.get("arguments"))
    else:
        move = _written_move(answer.content, offered, mode, cut_off)
    if isinstance(move, NoMove) and (cut_off or answer.rejected):
        return NoMove("cut_off" if cut_off else "rejected", move.raw)
    return move


def _written_move(content: str, offered: Collection[str], mode: str, cut_off: bool) -> FoundMove | NoMove:
    """Find a call written as text, never a draft from the thinking before it.

    https://github.com/ollama/ollama/issues/12174, https://github.com/dgtlmoon/changedetection.io/pull/4349
    """
    whole = decoded(content)
    if isinstance(whole, dict):
        objects = [whole]
    else:
        *thoughts, content = _CLOSING.split(content)
        if _OPENING.search(content):
            return NoMove("unclosed_thinking")
        # Where the chat template holds the opening tag, thinking that was cut off has no tag at all.
        objects = [] if cut_off and not thoughts else list(_objects(content))
    named = [call for found in objects for call in _calls(found)]
    calls = [call for call in named if _action_in(call[0]) in offered] or (named if mode == "json" else [])
    if not calls:
        if any(name in offered for name in _BEGUN_CALL.findall(content)):
            return NoMove("bad_arguments", content.strip())
        return NoMove("text_only" if content.strip() else "empty")
    if any(call != calls[0] for call in calls):
        return NoMove("ambiguous")
    move = _move(*calls[0])
    if isinstance(move, NoMove):
        return move
    repairs = move.repairs if mode == "json" else ("call_in_content", *move.repairs)
    reasoning = as_text(whole.get("reasoning")) if isinstance(whole, dict) else None
    return FoundMove(move.tool, move.args, repairs, reasoning)


def _objects(text: str) -> Iterator[Json]:
    end = 0
    for start in islice(_OBJECT_START.finditer(text), _MOST_STARTS):
        if start.start() >= end:
            try:
                found, end = _DECODER.raw_decode(text, start.start())
            except (ValueError, RecursionError):
                continue
            yield found


def _calls(found: Json) -> Iterator[tuple[str, Any]]:
    for item in map(as_object, as_list(found.get("tool_calls")) or [found]):
        call = item | as_object(item.get("function"))
        name_key = next((key for key in _NAME_KEYS if as_text(call.get(key))), None)
        if name_key is None:
            continue
        beside = {key: value for key, value in call.items() if key not in (name_key, "reasoning", "function")}
        arguments = next((call[key] for key in _ARGUMENT_KEYS if key in call), beside)
        if notes := as_text(call.get("notes")):
            inner = decoded(arguments) if arguments and isinstance(arguments, str) else arguments or {}
            arguments = inner | {"notes": notes} if isinstance(inner, dict) else arguments
        yield call[name_key], arguments


def _action_in(name: str) -> str:
    """Return the action in a name into which a server has leaked its template's tokens.

    https://github.com/vllm-project/vllm/issues/32587
    """
    first = next(filter(None, _TEMPLATE_TOKEN.split(name)), "")
    return first if first in ACTIONS else name


def _move(tool: str, arguments: Any) -> FoundMove | NoMove:
    """Decode a call's arguments, which come as an object, as JSON, as JSON twice over, or as nothing.

    https://github.com/ggml-org/llama.cpp/issues/20198, https://github.com/FoundationAgents/OpenManus/pull/989,
    https://github.com/simonw/llm/pull/1164
    """
    args, repairs = arguments, []
    if (action := _action_in(tool)) != tool:
        tool = action
        repairs.append("token_in_name")
    if args is None or (isinstance(args, str) and args.strip() in ("", "null")):
        args = {}
    elif isinstance(args, str):
        args = decoded(args)
        if isinstance(args, str) and isinstance(inner := decoded(args), dict):
            args = inner
            repairs.append("double_encoded")
    if args is None or not tool.strip():
        return NoMove("bad_arguments", f"{tool}({arguments})")
    if isinstance(args, dict) and tool in ACTIONS:
        for argument in ACTIONS[tool].arguments:
            for name in filter(args.__contains__, filter(None, (argument.name, argument.alias))):
                if (value := _unquoted(args[name], argument.kind)) != args[name]:
                    args = args | {name: value}
                    repairs.append(f"{'list' if argument.kind == 'indices' else 'value'}_in_string:{name}")
    return FoundMove(tool, args, tuple(repairs))


def _unquoted(value: object, kind: str) -> object:
    """Return a value that arrived as text as the kind that its argument takes, or else as it is.

    https://github.com/MoonshotAI/kimi-cli/pull/2513, https://github.com/exo-explore/exo/pull/1651
    """
    read = decoded(value.lower()) if isinstance(value, str) else value
    if kind == "indices":
        return [_unquoted(item, "index") for item in read] if isinstance(read, list) else value
    return read if type(read) is (bool if kind == "flag" else int) else value
