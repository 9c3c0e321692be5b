"""Hold each answer against what its server can really take, since some cut the prompt or drop the tools in silence.

Only proof counts: a size that the server told or showed, and counts that no tokenizer could go below.
"""

import math
import re
import secrets
from collections.abc import Mapping

import msgspec

from runner.players.llm.endpoint import ProviderEndpoint
from runner.players.llm.failures import NoAnswer
from runner.players.llm.quirks import SERVERS, Limits, Server, context_cure, known, read_limits
from runner.players.llm.replies import Answer, read_reply
from runner.players.llm.usage import Usage, read_usage
from runner.players.llm.values import Json, as_object, decoded
from runner.players.player import ModelSpec
from shared_scoring.text.secrets import is_private_host

# Bytes a token: no tokenizer packs a prompt more tightly than the first, and the second is usual.
_MOST_BYTES, _USUAL_BYTES = 6, 3.5
_SMALLEST_CONTEXT = 256  # a lower count is of something else, such as what was not cached
_SLACK = 4  # tokens by which a server stops short of a full context
_ATTEMPTS = 3  # at a page that does not answer


def told_limits(spec: ModelSpec) -> Limits:
    """Ask a model's server for its limits. Ollama tells them only while the model is loaded, as after a request."""
    endpoint = ProviderEndpoint(spec)
    try:
        return ServerWatch(spec, endpoint).limits()
    finally:
        endpoint.close()


def tokens_needed(request: Json, answer: Answer, usage: Usage, context: float = math.inf) -> int:
    """Return the fewest tokens that a request and its answer can have taken.

    A count may be missing, leave out what was cached, or be of a prompt that was already cut.
    """
    size = len(msgspec.json.encode([request.get(name) for name in ("messages", "input", "tools")]))
    prompt = max(usage.tokens_in or 0, size // _MOST_BYTES)
    may_be_cut = context / 2 - _SLACK <= (usage.tokens_in or 0) < prompt  # no server keeps less than half
    if may_be_cut and not usage.tokens_cached and size / _USUAL_BYTES > context:
        prompt = int(size / _USUAL_BYTES)  # too few were counted, of a prompt that would not usually fit
    written = answer.reasoning + answer.content + "".join(str(call.get("arguments")) for call in answer.calls)
    return prompt + (usage.tokens_out or len(written.split()))


class ServerWatch:
    """Learns the limits of one model's server, and finds the answers that were given beyond them."""

    def __init__(self, spec: ModelSpec, endpoint: ProviderEndpoint) -> None:
        self._spec, self._endpoint = spec, endpoint
        self._told = Limits()
        self._attempts = {server.name: _ATTEMPTS for server in SERVERS if server.page}
        self._fits = 0  # tokens that a server which tells no size is known to hold

    def limits(self, fingerprint: str = "") -> Limits:
        """Return what the server tells now, or else what it told last, since a model may be loaded anew.

        A public host is asked only if its fingerprint is that of a server which tells.
        """
        is_private = is_private_host(self._endpoint.url.host)
        for server in [self._told.server] if self._told.server else SERVERS:
            if not (server.page and self._attempts[server.name] and (is_private or _has(server, fingerprint))):
                continue
            response = self._endpoint.get(server.page.path)
            if response is None or response.status_code in (429, 502, 503, 504):
                self._attempts[server.name] -= 1
                continue
            told = read_limits(server, as_object(decoded(response.text)), self._spec.model_id)
            # A list of models that gives no size may be anyone's, unless only a loaded model is on it.
            if told and (told.context or told.takes_tools is not None or server.slides):
                self._told = told._replace(context=told.context or self._told.context)
                break
            self._attempts[server.name] = _ATTEMPTS if self._told.server else 0
        return self._told

    def fault(
        self, request: Json, answer: Answer, usage: Usage, headers: Mapping[str, str], *, calls_arrive: bool
    ) -> NoAnswer | None:
        """Return why an answer must not be played, if the model did not have the whole request before it."""
        fingerprint = (answer.served and answer.served.fingerprint) or ""
        server, context, takes_tools = self.limits(fingerprint)
        if takes_tools is False and "tools" in request and not (answer.calls or calls_arrive):
            return NoAnswer("the model's chat template drops the tools", False, kind="no_tools")
        if context:
            needed = tokens_needed(request, answer, usage, context)
            ran_out = answer.cut_off and needed >= context - _SLACK and (usage.tokens_out or 0) < self._spec.max_tokens
            return _overflow(needed, context, server) if needed > context or ran_out else None
        server = next((each for each in SERVERS if _slides(each, server, fingerprint, headers)), None)
        if server and (needed := tokens_needed(request, answer, usage)) > self._fits:
            held = self._measure(needed)
            if isinstance(held, NoAnswer):
                return held
            if held and _SMALLEST_CONTEXT <= held < needed:
                return _overflow(needed, held, server)
            self._fits = max(needed, held or 0)
        return None

    def _measure(self, tokens: int) -> int | NoAnswer | None:
        """Return how many tokens the server keeps of a prompt that has at least so many, and that no cache holds."""
        message = {"role": "user", "content": secrets.token_hex(4) + " a" * tokens}
        response = self._endpoint.post({"model": self._spec.model_id, "messages": [message], "max_tokens": 1})
        if isinstance(response, NoAnswer):
            return response
        outcome, reported = read_reply(response.status_code, response.content)
        if isinstance(outcome, NoAnswer) and (outcome.retryable or outcome.kind == "context"):
            return outcome
        return read_usage(reported, self._spec).tokens_in


def _has(server: Server, fingerprint: str) -> bool:
    return bool(server.fingerprint and re.fullmatch(server.fingerprint, fingerprint))


def _slides(server: Server, told_by: Server | None, fingerprint: str, headers: Mapping[str, str]) -> bool:
    """Say whether an answer came from this server, even through a gateway, and it slides a full context."""
    prefixes = known(lambda each: each.upstream_prefix)
    upstreams = (value for name, value in headers.items() if name.lower().startswith(prefixes))
    is_named = bool(server.as_upstream) and any(re.search(server.as_upstream, each) for each in upstreams)
    return server.slides and (server is told_by or is_named or _has(server, fingerprint))


def _overflow(needed: int, context: int, server: Server | None) -> NoAnswer:
    summary = f"the turn took at least {needed} tokens, and the server holds {context}"
    return NoAnswer(summary, False, kind="context", cure=context_cure(server))
