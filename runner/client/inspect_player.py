"""Play with one of Inspect's models, using our prompt and tools and our own player's reading of its answers."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import anyio.to_thread
import httpx
import msgspec
from inspect_ai import model as inspect
from inspect_ai.tool import ToolChoice, ToolInfo

from runner.client.inspect_replies import Reply, generate
from runner.players.llm.asking import PREFLIGHT_TEXT, PREFLIGHT_TOOL, TurnRequests, preflight_failure
from runner.players.llm.endpoint import ProviderEndpoint, public_host
from runner.players.llm.failures import NoAnswer
from runner.players.llm.limits import ServerWatch
from runner.players.llm.player import UnansweredTurn
from runner.players.llm.prompt import Prompt, tools_for
from runner.players.llm.quirks import context_cure
from runner.players.llm.replies import Answer
from runner.players.player import ModelSpec
from runner.privacy import scrubber
from runner.settings import Sources
from shared_scoring.leaderboard.setups import body_digest
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import LONGEST_ID, LONGEST_NAME, Model, ModelSettings

_RETRIES = 2  # of an answer that the provider broke off. Inspect retries failed requests itself.

# Of Inspect's settings, those with a field of their own in a transcript, and those that cannot change an answer.
# All others go into the extra body's digest. Moving one out of it would change its users' setups.
_NAMED = {"temperature", "max_tokens", "top_p", "reasoning_effort"}
_TRANSPORT = {
    *("max_retries", "timeout", "attempt_timeout", "stream_idle_timeout", "max_connections", "adaptive_connections"),
    *("extra_headers", "cache_prompt", "batch", "logprobs", "top_logprobs", "prompt_logprobs"),
}
_ADVICE = {
    "context": "the model's context is too small. Raise it with {}, or lower --max-tokens",
    "no_tools": "start the server with tools, or add -M emulate_tools=true",
    "tokens": "lower --max-tokens, or raise the account's limit",
}
_PLAIN = (str, int, float, dict)  # of a provider's own arguments, which may also be clients or functions


class InspectPlayer:
    """An Inspect model as the player of one game.

    `exchange` is its last request and answer, which Inspect's log shows as the sample's messages.
    """

    def __init__(self, model: inspect.Model, prompt: Prompt, sources: Sources) -> None:
        self._model, self._prompt = model, prompt
        self.exchange: list[inspect.ChatMessage] = []
        self.output: inspect.ModelOutput | None = None
        self._endpoint: ProviderEndpoint | None = None
        self._watch: ServerWatch | None = None
        self._calls_arrive = False
        api, name = model.api, str(model)
        config = model._resolve_config(None)  # the model's, the task's and the command line's; nothing public has all
        self._max_tokens = config.max_tokens or api.max_tokens_for_config(config) or api.max_tokens()
        address = str(api.base_url or getattr(getattr(api, "client", None), "base_url", None) or "")
        self._spec = spec = ModelSpec(
            name=name,
            model_id=name,
            base_url=address,
            api_key=api.api_key or "",
            extra_headers=config.extra_headers or {},
            extra_body=config.extra_body or {},
        )
        self.scrubber = scrubber(sources, spec)
        others = config.model_dump(mode="json", exclude=_NAMED | _TRANSPORT, exclude_none=True)
        if arguments := {key: value for key, value in model.model_args.items() if isinstance(value, _PLAIN)}:
            others["model_args"] = msgspec.to_builtins(arguments, enc_hook=lambda value: type(value).__name__)
        described = Model(
            name=name[:LONGEST_NAME],
            base_url_host=public_host(httpx.URL(address))[:LONGEST_ID] if address else "unknown",
            model_id=name[:LONGEST_ID],
            mode="tools",
            settings=ModelSettings(
                temperature=config.temperature,
                max_tokens=self._max_tokens,
                reasoning_effort=config.reasoning_effort,
                tool_choice="auto",
                top_p=config.top_p,
                # Never empty, since Inspect shapes requests in its own way.
                extra_body=body_digest({"inspect": others}),
            ),
            prompt_hash=prompt.hash,
        )
        self.model = self.scrubber.player(described)

    async def decide(self, turn: Turn) -> Decision:
        """Ask the model for a move, or raise UnansweredTurn."""
        offered = self._prompt.offered(turn)
        requests = TurnRequests("tools", offered, self._max_tokens or 0)
        for again in requests.attempts():
            system, user = (message["content"] for message in self._prompt.messages(turn, "tools", again=again))
            messages: list[inspect.ChatMessage] = [
                inspect.ChatMessageSystem(content=system),
                inspect.ChatMessageUser(content=user),
            ]
            requests.answers.append(await self._ask(messages, offered, requests, "any" if again else "auto"))
        if not self._calls_arrive and requests.start_preflight():
            answer = await self._ask(
                [inspect.ChatMessageUser(content=PREFLIGHT_TEXT)], [PREFLIGHT_TOOL], requests, "any"
            )
            if failure := preflight_failure(answer):
                raise self._fault(failure, requests)
        return requests.decision(self.scrubber.text)

    def close(self) -> None:
        if self._endpoint:
            self._endpoint.close()

    async def _ask(
        self, messages: list[inspect.ChatMessage], offered: Sequence[str], requests: TurnRequests, choice: ToolChoice
    ) -> Answer:
        retries = 0
        while True:
            reply = await generate(self._model, self._spec, messages, _tools(offered), choice)
            if output := reply.output:
                self.output, self.exchange = output, [*messages, *(choice.message for choice in output.choices[:1])]
            outcome = requests.read(await anyio.to_thread.run_sync(self._within_limits, reply), reply.usage, offered)
            if isinstance(outcome, Answer):
                self._calls_arrive |= bool(outcome.calls)
                return outcome
            if not outcome.retryable or retries == _RETRIES or reply.was_retried:
                raise self._fault(outcome, requests)
            retries += 1
            requests.count_retry()

    def _within_limits(self, reply: Reply) -> Answer | NoAnswer:
        """Return a reply's outcome, or a failure if its server cut the prompt or dropped the tools in silence."""
        answer, request = reply.outcome, reply.request
        if isinstance(answer, NoAnswer) or not request:
            return answer
        if not self._watch:  # Only a request shows the name by which the server knows the model.
            spec = replace(self._spec, model_id=str(request.get("model")), max_tokens=self._max_tokens or sys.maxsize)
            self._endpoint = ProviderEndpoint(spec)
            self._watch = ServerWatch(spec, self._endpoint)
        return self._watch.fault(request, answer, reply.usage, reply.headers, calls_arrive=self._calls_arrive) or answer

    def _fault(self, failure: NoAnswer, requests: TurnRequests) -> UnansweredTurn:
        advice = f" ({_ADVICE[failure.kind].format(failure.cure or context_cure())})" if failure.kind in _ADVICE else ""
        message, public = (
            f"no answer from {self.model.name}: {self.scrubber.text(cause)}{advice}"
            for cause in (failure.text, failure.public)
        )
        return UnansweredTurn(message, requests.usage.known, public=public)


def _tools(offered: Sequence[str]) -> list[ToolInfo]:
    return [ToolInfo.model_validate(tool["function"]) for tool in tools_for(offered)]
