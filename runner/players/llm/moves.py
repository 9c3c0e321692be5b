"""Finding the move in a model's answer. The same rules hold for every model, and each repair is named."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, Literal

from msgspec import Struct

from runner.players.llm.replies import Answer
from runner.players.llm.usage import UsageTotal
from runner.players.llm.values import Json, Scrub, as_list, as_object, as_text, decoded, kept, kept_text
from runner.players.player import REASONING_LIMIT, TOOL_LIMIT
from shared_scoring.actions import ACTIONS
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.provider_info import reworded
from shared_scoring.transcript.schema import LONGEST_ID

Cause = Literal["text_only", "empty", "cut_off", "unclosed_thinking", "ambiguous", "bad_arguments", "rejected"]

_NAME_KEYS = ("tool", "name", "action", "command")
_ARGUMENT_KEYS = ("args", "arguments", "parameters")
_OPENING = re.compile(r"<think(?:ing)?>", re.IGNORECASE)
_CLOSING = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_OBJECT_START = re.compile(r'\{\s*"')
_TEMPLATE_TOKEN = re.compile(r"<[^<>\s]{1,60}>|\[/?[A-Z_]{1,30}\]|<[|\uff5c]")
_MOST_STARTS = 1_000  # each failed start may scan the rest of the text
_DECODER = json.JSONDecoder(strict=False)


class FoundMove(Struct, frozen=True):
    tool: str
    args: Any
    repairs: tuple[str, ...] = ()
    reasoning: str | None = None  # given where the content is nothing but the move


class NoMove(Struct, frozen=True):
    cause: Cause
    raw: str = ""  # the call that could not be read


def find_move(answer: Answer, offered: Collection[str], mode: str) -> FoundMove | NoMove:
    """`finish_reason` never decides whether there is a call: https://github.com/vllm-project/vllm/issues/53255"""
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
    """A call written as text, never a draft from the thinking before it.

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
    """A server can leak its template's tokens into a name: https://github.com/vllm-project/vllm/issues/32587"""
    first = next(filter(None, _TEMPLATE_TOKEN.split(name)), "")
    return first if first in ACTIONS else name


def _move(tool: str, arguments: Any) -> FoundMove | NoMove:
    """Arguments come as an object, as JSON, as JSON twice over, or as nothing.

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
        # Lists arrive as strings too: https://github.com/MoonshotAI/kimi-cli/pull/2513
        for name in (argument.name for argument in ACTIONS[tool].arguments if argument.kind == "indices"):
            if isinstance(args.get(name), str) and isinstance(items := decoded(args[name]), list):
                args = args | {name: items}
                repairs.append(f"list_in_string:{name}")
    return FoundMove(tool, args, tuple(repairs))


# MERGED
# From an answer to the record of it. All of a model's text is scrubbed here.

_PROBLEMS: dict[Cause, str] = {
    "text_only": "Your answer named no action in the form asked for.",
    "empty": "Your answer was empty.",
    "cut_off": "Your answer reached the token limit before it gave an action.",
    "unclosed_thinking": "Your answer ended inside its thinking, before it gave an action.",
    "ambiguous": "Your answer held several different actions. Give exactly one.",
    "bad_arguments": "Your action had no name, or its arguments were not valid JSON.",
    "rejected": "Your answer was not a well-formed call of an action on offer.",
}
_MALFORMED = ("ambiguous", "bad_arguments", "rejected")


def decision_of(
    answers: list[Answer], move: FoundMove | NoMove, bill: UsageTotal, events: Json, scrub: Scrub
) -> Decision:
    """`move` is from the last of `answers`, and `events` is what else the turn's diagnostic should say."""
    answer, diagnostic, total = answers[-1], dict(events), bill.total
    texts = [text for each in answers for text in (each.reasoning, each.content)]
    if isinstance(move, FoundMove):
        tool = move.tool if move.tool in ACTIONS else kept_text(move.tool, scrub, TOOL_LIMIT)
        args, problem = kept(move.args, scrub), None
        if move.reasoning is not None:
            texts[-1] = move.reasoning
        texts.append(as_text(as_object(move.args).get("reasoning")))
        diagnostic["repairs"] = list(move.repairs)
    else:
        tool = "parse_error" if move.cause in _MALFORMED else "no_tool_call"
        args, problem = {}, _PROBLEMS[move.cause]
        diagnostic |= {"cause": move.cause, "raw": move.raw}
    diagnostic["ignoredCalls"] = [as_text(call.get("name")) for call in answer.calls[1:]]
    if total[:3] != bill.known[:3]:
        diagnostic["knownUsage"] = dict(zip(("tokensIn", "tokensOut", "costUsd"), bill.known[:3], strict=True))
    return Decision(
        tool=tool,
        args=args,
        reasoning=kept_text("\n\n".join(filter(None, map(str.strip, texts))), scrub, REASONING_LIMIT) or None,
        problem=problem,
        finish_reason=answer.finish_reason and kept_text(answer.finish_reason, scrub, TOOL_LIMIT),
        diagnostic={name: kept(value, scrub) for name, value in diagnostic.items() if value} or None,
        tokens_in=total.tokens_in,
        tokens_out=total.tokens_out,
        cost_usd=total.cost_usd,
        tokens_cached=total.tokens_cached,
        tokens_reasoning=total.tokens_reasoning,
        served=reworded(answer.served, lambda text: kept_text(text, scrub, LONGEST_ID)),
    )
