"""Tries a model with a few small requests, to learn before a game what its server would cut, drop or ignore.

The questions are trivial, so that a paid model thinks little, and a weak answer is never blamed on the server.
"""

from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from runner.players.llm.endpoint import ProviderEndpoint
from runner.players.llm.failures import NoAnswer
from runner.players.llm.limits import ServerWatch
from runner.players.llm.moves import FoundMove, find_move
from runner.players.llm.parameters import JSON_OBJECT, Parameters
from runner.players.llm.prompt import load_prompt, tools_for
from runner.players.llm.quirks import context_cure, tools_cure
from runner.players.llm.replies import Answer, read_reply
from runner.players.llm.sizes import longest_turn_tokens
from runner.players.llm.usage import Usage, UsageTotal, read_usage
from runner.players.llm.values import Json
from runner.players.player import ModelSpec

_SHORT_REPLY = 1_024
_SMALLEST_USEFUL_REPLY = 256
_ROOM_TO_THINK = 2_048
_TOOLS = ("select_blind", "play_hand")
_FEWEST_TOOL_TOKENS = 20  # the two tools take well over a hundred
_CALL = "Call select_blind."
_PROSE = "Say hello in one plain word. Do not use JSON."  # OpenAI refuses JSON mode unless a message names JSON
_AFTER_FILLER = '\nIgnore the words above. Answer with this JSON: {"reasoning": "", "tool": "select_blind", "args": {}}'
_MAX_TOKENS = "MODEL_MAX_TOKENS (maxTokens in a preset)"


class Problem(NamedTuple):
    """Something wrong with a model's set-up. One that is not fatal still lets games be played."""

    cause: str
    fix: str
    is_fatal: bool = True


class Trial(NamedTuple):
    """What the requests showed to work, what they showed to be wrong, and what they used."""

    working: list[str]
    problems: list[Problem]
    usage: Usage


class _Reply(NamedTuple):
    answer: Answer
    usage: Usage
    headers: dict[str, str]


class _Unanswered(Exception):
    def __init__(self, failure: NoAnswer) -> None:
        self.failure = failure


def try_model(spec: ModelSpec) -> Trial:
    """Try a model's mode and its context. A problem's cause may quote the provider, and is not yet scrubbed."""
    with closing(ProviderEndpoint(spec)) as endpoint:
        return _Prober(spec, endpoint).run()


class _Prober:
    """Sends requests with a game's parameters, and adapts them as a game would, but never waits out a failure."""

    def __init__(self, spec: ModelSpec, endpoint: ProviderEndpoint) -> None:
        self._spec, self._endpoint, self._watch = spec, endpoint, ServerWatch(spec, endpoint)
        self._longest = longest_turn_tokens(load_prompt(), spec.mode)
        # `extraBody` may hold a budget for thinking, which the limit must exceed.
        self._short = spec.max_tokens if spec.extra_body else min(spec.max_tokens, _SHORT_REPLY)
        self._dropped: list[str] = []
        self._usage = UsageTotal()
        self._working: list[str] = []
        self._problems: list[Problem] = []

    def run(self) -> Trial:
        try:
            reply = self._try_tools() if self._spec.mode == "tools" else self._try_json()
            self._try_context(reply)
            if _has_thought(reply) and self._spec.max_tokens < _ROOM_TO_THINK:
                cause = f"the model thinks, and a reply that is cut off at {self._spec.max_tokens} tokens is illegal"
                self._problems.append(Problem(cause, f"Raise {_MAX_TOKENS}.", is_fatal=False))
        except _Unanswered as error:
            self._problems.append(self._explained(error.failure))
        return Trial(self._working, self._problems, self._usage.known)

    def _try_tools(self) -> _Reply:
        """Learn whether tools reach the model and its calls come back, and return a reply that it gave."""
        try:
            reply = self._ask(_CALL, with_tools=True)
            if not _has_call(reply.answer) and (bare := self._tools_dropped(reply)):
                self._problems.append(self._no_tools("the server drops the tools, so the model never sees them"))
                return bare
            if not _has_call(reply.answer) and not reply.answer.cut_off:
                reply = self._ask(_CALL, with_tools=True, call_required=True)
        except _Unanswered as error:
            if error.failure.kind != "no_tools":
                raise
            self._problems.append(self._no_tools(f"the server refuses tools ({error.failure.text})"))
            return self._ask(_CALL)
        if _has_call(reply.answer) or isinstance(find_move(reply.answer, _TOOLS, "tools"), FoundMove):
            self._working.append("tools reach it")
        elif reply.answer.finish_reason == "tool_calls":
            self._problems.append(self._no_tools("the server announces a tool call, and sends none"))
        elif not reply.answer.cut_off:
            self._problems.append(self._no_tools("the model called no tool when told to")._replace(is_fatal=False))
        return reply

    def _tools_dropped(self, reply: _Reply) -> _Reply | None:
        """Return a reply if the server says that it drops tools, or counts a prompt as no longer for having them."""
        if self._watch.limits(_fingerprint(reply)).takes_tools is False:
            return reply
        if not reply.usage.tokens_in or reply.answer.finish_reason == "tool_calls":
            return None
        bare = self._ask(_CALL)
        added = reply.usage.tokens_in - (bare.usage.tokens_in or 0)
        return bare if bare.usage.tokens_in and 0 <= added < _FEWEST_TOOL_TOKENS else None

    def _no_tools(self, cause: str) -> Problem:
        cure = tools_cure(self._watch.limits().server)
        return Problem(cause, f"{cure[0].upper()}{cure[1:]}.")

    def _try_json(self) -> _Reply:
        """Ask for prose, which a server that enforces JSON cannot give, and return the last reply."""
        reply = self._ask(_PROSE)
        if _is_prose(reply.answer) and self._parameters(self._short).asks_for_any_json:
            self._dropped.append(JSON_OBJECT)
            reply = self._ask(_PROSE)
        if _is_prose(reply.answer) or "response_format" in self._dropped:
            cause = "the server does not enforce JSON, so an answer in prose will be an illegal move"
            fix = 'Set MODEL_MODE=tools ("mode": "tools" in a preset), or use a server that honours response_format.'
            self._problems.append(Problem(cause, fix, is_fatal=False))
        elif _after_thinking(reply.answer):
            self._working.append("JSON is enforced" + (" with a schema" if JSON_OBJECT in self._dropped else ""))
        return reply

    def _try_context(self, reply: _Reply) -> None:
        """Hold the longest turn and a whole reply against the size that the server tells, or else send as much."""
        server, context, _ = self._watch.limits(_fingerprint(reply))
        if context:
            if context < self._longest + self._spec.max_tokens:
                self._problems.append(self._no_room(f"its context is {context} tokens", context_cure(server), context))
            else:
                self._working.append(f"its context of {context} tokens is enough")
            return
        # The watch measures a server that is known to slide its context, as Ollama does behind a gateway.
        largest = Usage(self._longest, self._spec.max_tokens)
        if failure := self._watch.fault({}, reply.answer, largest, reply.headers, calls_arrive=True):
            raise _Unanswered(failure)
        usage = self._ask(" card" * self._longest + _AFTER_FILLER, max_tokens=self._spec.max_tokens).usage
        # A word is at least a token. A count that is the same for any prompt says nothing.
        kept = (usage.tokens_in or 0) + (usage.tokens_cached or 0)
        if usage.tokens_in and usage.tokens_in != reply.usage.tokens_in and kept < self._longest:
            self._problems.append(self._no_room(f"the server cut a prompt to {kept} tokens", context_cure(server)))
        else:
            self._working.append("it takes a prompt as long as the longest turn, but does not tell its context's size")

    def _no_room(self, evidence: str, cure: str, context: int = 0) -> Problem:
        reply, room = self._spec.max_tokens, context - self._longest
        cause = f"{evidence}, and a long turn takes about {self._longest}, plus up to {reply} for the reply"
        lower = f" Or lower {_MAX_TOKENS} to {room}, if the model can answer in so few."
        fix = f"Raise the context to {self._longest + reply} or more with {cure}, and restart the server."
        return Problem(cause, fix + (lower if room >= _SMALLEST_USEFUL_REPLY else ""))

    def _explained(self, failure: NoAnswer) -> Problem:
        if failure.kind == "context":
            server, context, _ = self._watch.limits()
            evidence = f"its context is {context} tokens" if context else "its context is too small"
            problem = self._no_room(evidence, failure.cure or context_cure(server), context or 0)
            return problem if context else problem._replace(fix=f"{problem.fix} Or lower {_MAX_TOKENS}.")
        cause = f"a trial request failed: {failure.text}"
        if failure.kind == "tokens":
            return Problem(cause, f"Lower {_MAX_TOKENS}, or raise the account's limit.")
        if failure.retryable:
            return Problem(cause, "Try again later.", is_fatal=False)
        return Problem(cause, "Check the key, the account's credit and the model's settings.")

    def _parameters(self, max_tokens: int) -> Parameters:
        parameters = Parameters(replace(self._spec, max_tokens=max_tokens))
        for name in self._dropped:
            parameters.drop(name)
        return parameters

    def _ask(self, text: str, *, with_tools: bool = False, call_required: bool = False, max_tokens: int = 0) -> _Reply:
        """Send one question, again without any parameter that is refused. Raises _Unanswered."""
        parameters = self._parameters(max_tokens or self._short)
        request: Json = {"messages": [{"role": "user", "content": text}]}
        if with_tools:
            request["tools"] = tools_for(_TOOLS)
        else:
            parameters.drop("tool_choice")  # OpenAI refuses it without tools
        while True:
            response = self._endpoint.post(parameters.body(request, call_required=call_required), parameters.api)
            if isinstance(response, NoAnswer):
                raise _Unanswered(response)
            outcome, reported = read_reply(response.status_code, response.content, parameters.api)
            usage = read_usage(reported, self._spec, response.headers)
            self._usage.add(usage, answered=isinstance(outcome, Answer))
            if isinstance(outcome, Answer):
                return _Reply(outcome, usage, dict(response.headers))
            if not (changed := parameters.adapt(outcome)):
                raise _Unanswered(outcome)
            self._dropped.append(changed)


def _has_call(answer: Answer) -> bool:
    """Say whether the model made a call, even one that its server could not read."""
    return bool(answer.calls) or answer.rejected


def _has_thought(reply: _Reply) -> bool:
    return bool(reply.answer.reasoning or reply.usage.tokens_reasoning) or "think>" in reply.answer.content


def _fingerprint(reply: _Reply) -> str:
    served = reply.answer.served
    return (served and served.fingerprint) or ""


def _after_thinking(answer: Answer) -> str:
    text = answer.content.rpartition("</think>")[2].strip()
    return "" if text.startswith("<think>") else text


def _is_prose(answer: Answer) -> bool:
    """Say whether prose got through. A server that rejects prose enforces JSON too."""
    return not answer.rejected and _after_thinking(answer)[:1] not in ("", "{")
