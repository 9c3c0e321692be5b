"""Play with one of Inspect's models, using our prompt and tools and our own player's reading of its answers."""

from collections.abc import Sequence

import httpx
import msgspec
from inspect_ai import model as inspect
from inspect_ai.tool import ToolInfo

from runner.faults import ProviderFault
from runner.players.llm.asking import TurnRequests
from runner.players.llm.endpoint import public_host
from runner.players.llm.prompt import Prompt, tools_for
from runner.players.llm.replies import Answer
from runner.players.llm.usage import Usage
from runner.players.player import ModelSpec
from runner.privacy import scrubber
from runner.settings import Sources
from shared_scoring.leaderboard.setups import body_digest
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import LONGEST_ID, LONGEST_NAME, Model, ModelSettings, Served

_RETRIES = 2  # of an answer that the provider broke off. Inspect retries failed requests itself.

# Of Inspect's settings, those with a field of their own in a transcript, and those that cannot change an answer.
# All others go into the extra body's digest. Moving one out of it would change its users' setups.
_NAMED = {"temperature", "max_tokens", "top_p", "reasoning_effort"}
_TRANSPORT = {
    *("max_retries", "timeout", "attempt_timeout", "stream_idle_timeout", "max_connections", "adaptive_connections"),
    *("extra_headers", "cache_prompt", "batch", "logprobs", "top_logprobs", "prompt_logprobs"),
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
        api, name = model.api, str(model)
        config = model._resolve_config(None)  # the model's, the task's and the command line's; nothing public has all
        self._max_tokens = config.max_tokens or api.max_tokens_for_config(config) or api.max_tokens()
        address = str(api.base_url or getattr(getattr(api, "client", None), "base_url", None) or "")
        spec = ModelSpec(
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
        """Ask the model for a move, or raise ProviderFault."""
        offered = self._prompt.offered(turn)
        requests = TurnRequests("tools", offered, self._max_tokens or 0)
        for again in requests.attempts():
            requests.answers.append(await self._ask(turn, offered, requests, again=again))
        return requests.decision(self.scrubber.text)

    async def _ask(self, turn: Turn, offered: Sequence[str], requests: TurnRequests, *, again: bool) -> Answer:
        system, user = (message["content"] for message in self._prompt.messages(turn, "tools", again=again))
        messages: list[inspect.ChatMessage] = [
            inspect.ChatMessageSystem(content=system),
            inspect.ChatMessageUser(content=user),
        ]
        retries = 0
        while True:
            output = await self._model.generate(messages, _tools(offered), "any" if again else "auto")
            self.output, self.exchange = output, [*messages, *(choice.message for choice in output.choices[:1])]
            outcome = requests.read(_answer(output), _usage(output.usage), offered)
            if isinstance(outcome, Answer):
                return outcome
            if not outcome.retryable or retries == _RETRIES:
                raise ProviderFault(f"no answer from {self.model.name}: {self.scrubber.text(outcome.text)}")
            retries += 1
            requests.count_retry()


def _tools(offered: Sequence[str]) -> list[ToolInfo]:
    return [ToolInfo.model_validate(tool["function"]) for tool in tools_for(offered)]


def _answer(output: inspect.ModelOutput) -> Answer:
    if not output.choices:
        return Answer(unfinished=True)
    message = output.message
    thoughts = (
        part.summary if part.redacted else part.reasoning or part.summary
        for part in message.content
        if isinstance(part, inspect.ContentReasoning)
    )
    return Answer(
        content=message.text,
        reasoning="\n".join(filter(None, thoughts)),
        # Inspect gives empty arguments for those that it could not read, and they might make a legal move.
        calls=tuple(
            {"name": call.function, "arguments": call.parse_error or call.arguments}
            for call in message.tool_calls or ()
        ),
        finish_reason=output.stop_reason,
        served=Served(model=output.model) if output.model else None,
    )


def _usage(usage: inspect.ModelUsage | None) -> Usage:
    """Convert Inspect's usage, which counts cached tokens apart from the other input."""
    if usage is None:
        return Usage()
    tokens_in = usage.input_tokens + (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
    tokens_out = max(usage.output_tokens, usage.total_tokens - tokens_in)
    return Usage(tokens_in, tokens_out, usage.total_cost, usage.input_tokens_cache_read, usage.reasoning_tokens)
