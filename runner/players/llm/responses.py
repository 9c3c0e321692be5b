"""The Responses API in the terms of chat completions, so that all other code knows one shape."""

from runner.players.llm.values import Json, as_list, as_object, as_text

SUMMARY = "reasoning.summary"

# Where a chat request's field goes.
_PLACES = {
    "messages": "input",
    "max_tokens": "max_output_tokens",
    "max_completion_tokens": "max_output_tokens",
    "reasoning_effort": "reasoning.effort",
    "response_format": "text.format",
    "verbosity": "text.verbosity",
}
_FINISH_REASONS = {"completed": "stop", "max_output_tokens": "length", "max_tokens": "length", "failed": "error"}


def as_request(chat: Json, *, summary: bool) -> Json:
    """Other fields, as from `extraBody`, go as they are. OpenAI shows thinking only as a summary."""
    request: Json = {"store": False} | {name: value for name, value in chat.items() if name not in _PLACES}
    if summary:
        request["reasoning"] = {"summary": "auto"} | as_object(request.get("reasoning"))
    for name in filter(chat.__contains__, _PLACES):
        outer, _, inner = _PLACES[name].partition(".")
        request[outer] = as_object(request.get(outer)) | {inner: chat[name]} if inner else chat[name]
    if "tools" in chat:  # Here a tool is strict unless it says otherwise, which would make every argument required.
        request["tools"] = [{"type": "function", **tool["function"], "strict": False} for tool in chat["tools"]]
    return request


def chat_name(param: str) -> str:
    """Of a field that an error blames."""
    return "response_format" if param == "text" or param.startswith("text.format") else param


def as_completion(response: Json) -> Json:
    usage = as_object(response.get("usage"))
    counts = {"prompt_tokens": usage.get("input_tokens"), "completion_tokens": usage.get("output_tokens")}
    completion = response | {"usage": counts | usage}
    if not isinstance(response.get("output"), list):
        return completion
    items = [as_object(item) for item in response["output"]]
    messages, thoughts, calls = (
        [item for item in items if item.get("type") == kind] for kind in ("message", "reasoning", "function_call")
    )
    message = {
        "content": "\n".join(_text(item.get("content"), "") for item in messages),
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
