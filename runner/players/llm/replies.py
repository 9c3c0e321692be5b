"""Tell a model's answer from a provider's failure, whatever the HTTP status says and from either API.

The two are different types, so that an error's text can never be read as a move:
https://github.com/HiThink-Research/GAGE/issues/127
"""

import re

from msgspec import Struct
from msgspec.structs import replace

from runner.players.llm.failures import NoAnswer, error_parts, read_error, read_unreadable, upstream_of
from runner.players.llm.quirks import botched_ending, botched_text
from runner.players.llm.usage import Usage, read_served
from runner.players.llm.values import Json, as_list, as_object, as_text, decoded
from runner.players.player import Api
from shared_scoring.transcript.schema import Served

# How the Responses API ends an answer, in the terms of chat completions.
_FINISH_REASONS = {"completed": "stop", "max_output_tokens": "length", "max_tokens": "length", "failed": "error"}
_OUT_OF_TOKENS = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded")
_CALLED = ("tool_calls", "tool_call", "tool_use", "function_call")
_STOPPED = ("", "stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed")
_FILTERED = ("content_filter", "refusal", "safety", "sensitive", "recitation", "prohibited_content")
_BROKEN = re.compile(r"error|abort|timeout|insufficient_system_resource", re.IGNORECASE)


class Answer(Struct, frozen=True, kw_only=True):
    """What a model said, in one shape for every route. None of it is scrubbed yet."""

    content: str = ""
    reasoning: str = ""
    calls: tuple[Json, ...] = ()  # each with `name` and `arguments`, as they came
    finish_reason: str | None = None
    rejected: bool = False  # the provider itself found it malformed
    unfinished: bool = False  # the provider gave no reason for its end, as when its upstream breaks off
    served: Served | None = None
    effort: str = ""  # the one that the provider says it applied

    @property
    def cut_off(self) -> bool:
        """Say whether the answer ended at a token limit."""
        return (self.finish_reason or "").lower() in _OUT_OF_TOKENS


def read_reply(status: int, content: bytes, api: Api = "chat") -> tuple[Answer | NoAnswer, object]:
    """Read a response's body, and return the outcome with the `usage` that came with it."""
    if 300 <= status < 400:
        text = f"HTTP {status}: a redirect, which is never followed; correct the base URL"
        return NoAnswer(text, False, status), None
    document = decoded(content.decode("utf-8-sig", "replace"))
    if isinstance(document, list) and document:  # Gemini wraps its errors so
        document = document[0]
    if not isinstance(document, dict):
        return read_unreadable(status, content), None
    if api == "responses":
        document = _as_completion(document)
    outcome = _outcome(status, document)
    if isinstance(outcome, Answer):
        effort = as_text(as_object(document.get("reasoning")).get("effort"))
        outcome = replace(outcome, served=read_served(document), effort=effort)
    return outcome, document.get("usage")


def provider_failure(answer: Answer, usage: Usage, max_tokens: int) -> NoAnswer | None:
    """Return why an answer holds no move, if that is not the model's fault.

    https://github.com/genkit-ai/genkit/pull/6259, https://github.com/BerriAI/litellm/issues/38199,
    https://github.com/NousResearch/hermes-agent/issues/43900
    """
    reason = (answer.finish_reason or "").lower()
    spent = max(usage.tokens_out or 0, usage.tokens_reasoning or 0)
    if answer.rejected:
        return None
    if answer.unfinished:
        return NoAnswer("the answer was broken off", retryable=True)
    if answer.cut_off:
        if usage.tokens_out is None or spent > max_tokens / 2:
            return None
        return NoAnswer(f"the answer was cut off after {spent} of {max_tokens} tokens", False, kind="context")
    if answer.calls or answer.content.strip() or reason in _CALLED:
        return None
    if reason.partition(":")[0] not in (*_STOPPED, *_FILTERED):
        return _broken_off(reason)
    return None if spent or answer.reasoning.strip() else NoAnswer("the answer is empty and used no tokens", True)


def _outcome(status: int, body: Json) -> Answer | NoAnswer:
    choice = as_object(next(iter(as_list(body.get("choices"))), None))
    message = choice.get("message")
    finish_reason, native = (as_text(choice.get(name)) for name in ("finish_reason", "native_finish_reason"))
    if bad_call := botched_ending(f"{finish_reason} {native}"):
        return replace(_answer(as_object(message), bad_call), rejected=True)
    # OpenRouter puts errors in a 200, even inside the choice: https://github.com/open-jarvis/OpenJarvis/issues/970
    if error := body.get("error") or choice.get("error"):
        return error_outcome(status, error if isinstance(error, dict) else {"message": str(error)})
    if status >= 400 or body.get("object") == "error":
        return error_outcome(status, body)
    if not isinstance(message, dict):  # https://github.com/langchain-ai/langchain/pull/35236
        return NoAnswer("the reply holds no answer", retryable=True, detail=f"its keys are {', '.join(body) or 'none'}")
    if _BROKEN.search(finish_reason):
        return _broken_off(finish_reason)
    unfinished = choice.get("finish_reason", "") is None or bool(_BROKEN.search(native))
    return replace(_answer(message, finish_reason), unfinished=unfinished)


def _answer(message: Json, finish_reason: str) -> Answer:
    calls = [as_object(call).get("function") for call in as_list(message.get("tool_calls"))]
    return Answer(
        content=_content(message.get("content")) or as_text(message.get("refusal")),
        reasoning=_reasoning(message),
        calls=tuple(filter(None, map(as_object, calls or [message.get("function_call")]))),
        finish_reason=finish_reason or None,
    )


def _broken_off(finish_reason: str) -> NoAnswer:
    return NoAnswer("the answer was broken off", retryable=True, code=finish_reason, detail=finish_reason)


def error_outcome(status: int, error: Json) -> Answer | NoAnswer:
    """Read a provider's error object: as a rejected answer if it reports the model's botched call, or else as a fault.

    The answer holds only what the model wrote, and none of the provider's words.
    """
    real_status, codes, detail = error_parts(status, error)
    quoted = botched_text(real_status, codes, detail)
    if quoted is None:
        return read_error(status, error)
    written = as_text(error.get("failed_generation")) or as_text(upstream_of(error).get("failed_generation"))
    reason = next((code for code in codes if botched_ending(code) == code), "malformed_call")
    return Answer(content=written or quoted, finish_reason=reason, rejected=True)


def _content(content: object) -> str:
    parts = map(as_object, as_list(content))
    return as_text(content) or "".join(as_text(part.get("text")) for part in parts if part.get("type") == "text")


def _reasoning(message: Json) -> str:
    """Return a message's reasoning, wherever its server put it.

    Mistral's is a part of the content: https://github.com/microsoft/agent-framework/issues/6978
    """
    details = map(as_object, as_list(message.get("reasoning_details")))
    parts = map(as_object, as_list(message.get("content")))
    thoughts = (
        _content(part.get("thinking") or part.get("reasoning") or part.get("text") or part.get("summary"))
        for part in parts
        if part.get("type") in ("thinking", "reasoning")
    )
    return (
        as_text(message.get("reasoning_content"))
        or as_text(message.get("reasoning"))
        or "\n".join(filter(None, (as_text(part.get("text") or part.get("summary")) for part in details)))
        or "\n".join(filter(None, thoughts))
    )


def _as_completion(response: Json) -> Json:
    """Translate a reply of the Responses API into a chat completion, so that all other code knows one shape."""
    usage = as_object(response.get("usage"))
    counts = {"prompt_tokens": usage.get("input_tokens"), "completion_tokens": usage.get("output_tokens")}
    completion = response | {"usage": counts | usage}
    if not isinstance(response.get("output"), list):
        return completion
    items = [as_object(item) for item in response["output"]]
    messages, thoughts, calls = (
        [item for item in items if item.get("type") == kind] for kind in ("message", "reasoning", "function_call")
    )
    # Commentary comes before the answer, and may hold a draft of the move.
    thoughts += [item for item in messages if item.get("phase") == "commentary"]
    message = {
        "content": "\n".join(_text(item.get("content"), "") for item in messages if item.get("phase") != "commentary"),
        "reasoning": "\n\n".join(
            filter(None, (_text(item.get("content"), "") or _text(item.get("summary"), "\n\n") for item in thoughts))
        ),
        "tool_calls": [{"function": call} for call in calls],
    }
    end = as_text(as_object(response.get("incomplete_details")).get("reason")) or as_text(response.get("status"))
    reason: str | None = _FINISH_REASONS.get(end, end)
    if end in ("incomplete", "in_progress", "queued", "cancelled"):
        reason = None
    elif reason == "stop" and calls:
        reason = "tool_calls"
    return completion | {"choices": [{"message": message, "finish_reason": reason}]}


def _text(parts: object, between: str) -> str:
    texts = (as_text(part.get("text") or part.get("refusal")) for part in map(as_object, as_list(parts)))
    return as_text(parts) or between.join(filter(None, texts))
