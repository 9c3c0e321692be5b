"""One scripted model behind every route that we know. A new route is a line of `BOTCHES` or `REFUSALS`.

A request's model id names the route, after a first word that keeps each client's game apart.
"""

import json
from collections import Counter
from contextlib import contextmanager

from tests.providers import Raw, as_response, completion, scripted_provider, text_reply, tool_reply

WORDS = "org-acme-4711"  # in whatever a provider says for itself
SELECT, PLAY = ("select_blind", {}), ("play_hand", {"cards": [0, 1, 2, 3, 4]})
SEED, MOVES = "SHORT", 4


def error(status, message, **fields):
    return Raw(status, {"error": {"message": f"{message} ({WORDS})", **fields}})


def groq(call):
    return error(400, "No call", type="invalid_request_error", code="tool_use_failed", failed_generation=call.text)


def relayed(status, upstream):
    """An upstream's error, as OpenRouter passes it on."""
    return error(status, "Provider returned error", code=upstream.status, metadata={"raw": json.dumps(upstream.body)})


def ended(reason, **fields):
    reply = completion({}, reason)
    reply["choices"][0].update(fields)
    return reply


class Botch:
    """A call whose arguments have a stray quote after them. Inspect would repair it by itself."""

    def __init__(self, tool, args):
        self.tool, self.arguments = tool, json.dumps(args) + '"'
        self.text = f'{{"name": "{tool}", "arguments": {self.arguments}}}'


# How each route delivers or reports a botched call. Those named `responses` use the Responses API.
BOTCHES = {
    "openai": lambda call: tool_reply(call.tool, call.arguments),
    "responses": lambda call: tool_reply(call.tool, call.arguments),
    "groq": groq,
    "groq-responses": groq,
    "groq-no-generation": lambda call: error(400, "Tool call validation failed", code="tool_use_failed"),
    "groq-by-openrouter": lambda call: relayed(200, groq(call)),
    "ollama": lambda call: error(
        500, f"error parsing tool call: raw='{call.arguments}', err=invalid", type="api_error"
    ),
    "ollama-qwen": lambda call: Raw(500, {"error": {"message": "unexpected end of JSON input", "type": "api_error"}}),
    "ollama-in-content": lambda call: text_reply(call.text),
    "llama-server": lambda call: error(
        500, f"Failed to parse input at pos 0: {call.text}", code=500, type="server_error"
    ),
    "vllm": lambda call: text_reply(f"<tool_call>\n{call.text}\n</tool_call>"),
    "gemini": lambda call: ended("function_call_filter: MALFORMED_FUNCTION_CALL"),
    "gemini-by-openrouter": lambda call: ended("error", native_finish_reason="MALFORMED_FUNCTION_CALL"),
}

# What comes in place of the second answer, and must pause the game at no cost to the model.
REFUSALS = {
    "context": error(400, "Too long", type="invalid_request_error", code="context_length_exceeded"),
    "context-responses": error(400, "Too long", type="invalid_request_error", code="context_length_exceeded"),
    "context-as-500": error(500, "Context size has been exceeded", code=500, type="server_error"),
    "policy": error(400, "Flagged", type="invalid_request_error", code="content_policy_violation"),
    "blocked": error(400, "Your account is blocked", type="invalid_request_error"),
    "ollama-slid": tool_reply(*PLAY, usage={"prompt_tokens": 4000, "completion_tokens": 900}),
    "no-credit": error(429, "No quota", type="insufficient_quota", code="insufficient_quota"),
}
ROUTES = [*BOTCHES, *REFUSALS]


@contextmanager
def serve():
    """Start the provider, and yield its base URL with `{}` in place of a route. One route tells its context."""
    loaded = [{"name": f"{by}-ollama-slid", "context_length": 4096} for by in ("bench", "inspect")]
    with scripted_provider(_scripted_model()) as provider:
        provider.pages["/ollama-slid/api/ps"] = {"models": loaded}
        yield provider.base_url.replace("/v1", "/{}/v1")


def _scripted_model():
    """Return an `answer` that plays five cards at a time, and botches every second call."""
    asked = Counter()

    def answer(request, headers):
        number, route = asked[request["model"]], request["model"].partition("-")[2]
        asked[request["model"]] += 1
        call = PLAY if number else SELECT
        reply = tool_reply(*call) if number % 2 == 0 else REFUSALS.get(route) or BOTCHES[route](Botch(*call))
        return as_response(reply) if "input" in request and not isinstance(reply, Raw) else reply

    return answer
