"""A turn with a model: ask, wait out the provider's failures, and say what was answered."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from runner.faults import ProviderFault, RunnerFault
from runner.network import LONGEST_WAIT, retry_wait
from runner.players.llm.endpoint import ProviderEndpoint, completions_url, public_host
from runner.players.llm.failures import BAD_REQUEST, NoAnswer
from runner.players.llm.moves import FoundMove, NoMove, decision_of, find_move
from runner.players.llm.parameters import CHAT, Parameters, effort_not_applied, effort_problem
from runner.players.llm.prompt import load_prompt, tools_for
from runner.players.llm.replies import Answer, provider_failure, read_reply
from runner.players.llm.usage import Usage, UsageTotal, read_usage
from runner.players.llm.values import Json, Scrub, kept_text
from runner.players.player import ModelSpec
from shared_scoring.referee.journal import OTHER_SETUP, REFUSED_PARAMETERS
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import LONGEST_ID, LONGEST_NAME, Model

_RETRIES = 6
_COSTLY_RETRIES = 1  # asking again would also select for short thinking
_CAUSE_LIMIT = 500
_GATEWAY_TIMEOUTS = (408, 504, 524)
_THINKING_SECONDS = 30  # a gateway that gives up sooner was not waiting for the model
_NO_SUCH_API = (404, 405, 501)

_NO_TOOL_PARSER = (
    "the server cannot return tool calls. Start vLLM with --enable-auto-tool-choice and --tool-call-parser, "
    'or set MODEL_MODE=json ("mode": "json" in a preset)'
)
_PREFLIGHT = {"messages": [{"role": "user", "content": "Call select_blind."}], "tools": tools_for(["select_blind"])}
_JSON_PREFLIGHT = {"messages": [{"role": "user", "content": "Answer with an empty JSON object."}]}
_NO_ROOM = (
    "the model's context is too small. Raise it with OLLAMA_CONTEXT_LENGTH for Ollama, --max-model-len for vLLM or "
    "--ctx-size for llama.cpp, or lower MODEL_MAX_TOKENS, which is maxTokens in a preset"
)
_USE_RESPONSES = 'if the provider has the Responses API, set MODEL_API=responses, or "api": "responses" in a preset'
_ADVICE = {
    401: "check the key",
    402: "check the account's credit",
    403: "check the key and its access to this model",
    404: "check the base URL and the model's id",
}


class UnansweredTurn(ProviderFault):
    """It carries what the turn's requests used all the same, since no move will."""

    def __init__(self, message: str, usage: Usage, *, request_refused: bool = False, public: str | None = None) -> None:
        super().__init__(message)
        self.public = public
        self.request_refused = request_refused  # so other settings might be answered
        self.tokens_in, self.tokens_out, self.cost_usd = usage[:3]


@dataclass
class _Requests:
    """What a turn's requests have come to so far."""

    bill: UsageTotal = field(default_factory=UsageTotal)
    events: Json = field(default_factory=dict)


class ModelPlayer:
    """For one thread at a time. `on_wait` is told the cause and length of each pause, and `sleep` makes it."""

    def __init__(
        self,
        spec: ModelSpec,
        *,
        prompt_dir: Path | None = None,
        scrub: Scrub = lambda text: text,
        on_wait: Callable[[str, float], None] = lambda cause, seconds: None,
        sleep: Callable[[float], object] = time.sleep,
    ) -> None:
        self._spec, self._scrub, self._on_wait, self._sleep = spec, scrub, on_wait, sleep
        if problem := effort_problem(spec, completions_url(spec.base_url)):
            raise RunnerFault(problem)
        self._prompt = load_prompt(prompt_dir)
        self._parameters = Parameters(spec)
        self._endpoint = ProviderEndpoint(spec)
        self._host = public_host(self._endpoint.url)
        self._calls_arrive = False

    @property
    def model(self) -> Model:
        return Model(
            name=self._spec.name[:LONGEST_NAME],
            base_url_host=self._host[:LONGEST_ID],
            model_id=self._spec.model_id[:LONGEST_ID],
            mode=self._spec.mode,
            settings=self._parameters.settings,
            prompt_hash=self._prompt.hash,
        )

    def leave_out(self, refused: Iterable[str]) -> None:
        """Go on as a player would whose provider had refused these parameters."""
        for name in refused:
            self._parameters.give_up(name)

    def close(self) -> None:
        self._endpoint.close()

    def try_effort(self) -> Usage:
        """One short request, which raises if the provider refuses the effort or shows that it is not applied."""
        requests = _Requests()
        self._ask(_PREFLIGHT if self._spec.mode == "tools" else _JSON_PREFLIGHT, (), requests, call_required=False)
        return requests.bill.known

    def decide(self, turn: Turn) -> Decision:
        requests = _Requests()
        answer, move = self._ask_for_move(turn, requests, again=False)
        answers = [answer]
        if self._spec.mode == "tools" and isinstance(move, NoMove) and move.cause in ("text_only", "empty"):
            requests.events["askedAgain"] = True
            answer, move = self._ask_for_move(turn, requests, again=True)
            answers.append(answer)
            if isinstance(move, NoMove) and answer.finish_reason == "tool_calls" and not self._calls_arrive:
                self._preflight(requests)
        return decision_of(answers, move, requests.bill, requests.events, self._scrub)

    def _ask_for_move(self, turn: Turn, requests: _Requests, *, again: bool) -> tuple[Answer, FoundMove | NoMove]:
        # The first answer is not sent back: some providers then demand its reasoning too.
        mode, offered = self._spec.mode, self._prompt.offered(turn)
        request: Json = {"messages": self._prompt.messages(turn, mode, again=again)}
        if mode == "tools":
            request["tools"] = tools_for(offered)
        answer = self._ask(request, offered, requests, call_required=again)
        return answer, find_move(answer, offered, mode)

    def _preflight(self, requests: _Requests) -> None:
        """A server announced a call and sent none. Before a move is charged, see whether it can send one at all.

        https://github.com/vllm-project/vllm/issues/53255
        """
        requests.events["preflight"] = True
        answer = self._ask(_PREFLIGHT, ("select_blind",), requests, call_required=True)
        if not answer.calls and not answer.rejected and not answer.cut_off:
            raise self._fault(NoAnswer(_NO_TOOL_PARSER, False), requests, refused=True) from None

    def _ask(self, request: Json, offered: Sequence[str], requests: _Requests, *, call_required: bool) -> Answer:
        retries = costly = 0
        sent_on: NoAnswer | None = None  # the refusal that led to the Responses API
        while True:
            body = self._parameters.body(request, call_required=call_required)
            outcome, headers = self._exchange(body, offered, requests.bill)
            if isinstance(outcome, Answer):
                self._calls_arrive |= bool(outcome.calls)
                return outcome
            if "--tool-call-parser" in outcome.detail or "--enable-auto-tool-choice" in outcome.detail:
                raise self._fault(NoAnswer(_NO_TOOL_PARSER, False), requests, refused=True) from None
            if changed := self._parameters.adapt(outcome):
                requests.events.setdefault(REFUSED_PARAMETERS, []).append(changed)
                sent_on = outcome if changed == CHAT else sent_on
                continue
            if sent_on and outcome.status in _NO_SUCH_API:
                self._parameters.stay_with_chat()
                note = f"the Responses API was tried too, and answered {outcome.status}"
                raise self._fault(sent_on, requests, note, refused=True) from None
            if not outcome.retryable:
                refused = outcome.status in BAD_REQUEST or outcome.kind == "context"
                raise self._fault(outcome, requests, self._advice(outcome), refused=refused) from None
            costly += outcome.kind == "costly"
            seconds = retry_wait(retries, headers)
            if retries == _RETRIES or costly > _COSTLY_RETRIES:
                raise self._fault(outcome, requests, f"tried {retries + 1} times") from None
            if seconds > LONGEST_WAIT:
                raise self._fault(outcome, requests, f"it asks for a wait of {seconds:.0f} s") from None
            retries += 1
            requests.events["providerRetries"] = requests.events.get("providerRetries", 0) + 1
            self._on_wait(self._line(outcome.text), seconds)
            self._sleep(seconds)

    def _exchange(
        self, body: Json, offered: Sequence[str], bill: UsageTotal
    ) -> tuple[Answer | NoAnswer, Mapping[str, str]]:
        spec, api, began = self._spec, self._parameters.api, time.monotonic()
        response = self._endpoint.post(body, api)
        if isinstance(response, NoAnswer):
            return response, {}
        outcome, reported = read_reply(response.status_code, response.content, api)
        usage = read_usage(reported, spec)
        if isinstance(outcome, NoAnswer):
            if outcome.status in _GATEWAY_TIMEOUTS and time.monotonic() - began >= _THINKING_SECONDS:
                outcome = replace(outcome, kind="costly")
        elif problem := effort_not_applied(spec.reasoning_effort, outcome.effort, response.headers):
            outcome = NoAnswer(problem, retryable=False)
        elif isinstance(find_move(outcome, offered, spec.mode), NoMove):
            outcome = provider_failure(outcome, usage, spec.max_tokens) or outcome
        bill.add(usage, answered=isinstance(outcome, Answer))
        return outcome, response.headers

    def _advice(self, failure: NoAnswer) -> str | None:
        if failure.kind == "context":
            return _NO_ROOM
        return _USE_RESPONSES if self._parameters.wants_responses(failure) else _ADVICE.get(failure.status or 0)

    def _line(self, text: str) -> str:
        return " ".join(kept_text(text, self._scrub, _CAUSE_LIMIT).split())

    def _fault(
        self, failure: NoAnswer, requests: _Requests, note: str | None = None, *, refused: bool = False
    ) -> UnansweredTurn:
        told, public = (
            f"no answer from {self._scrub(self.model.name)}: {self._line(cause)}{f' ({note})' if note else ''}"
            for cause in (failure.text, failure.public)
        )
        return UnansweredTurn(told, requests.bill.known, request_refused=refused, public=public)


# MERGED
# A model that goes on with a paused game, under the setup that the game began with for as long as that can be.


class ResumedPlayer:
    """`stand_in` has the command's settings. It takes over if the provider refuses the game's own and accepts those."""

    def __init__(
        self, player: ModelPlayer, stand_in: ModelPlayer | None, on_change: Callable[[str], None], *, mixed: bool
    ) -> None:
        self._player, self._stand_in, self._on_change, self._mixed = player, stand_in, on_change, mixed

    @property
    def model(self) -> Model:
        return self._player.model

    def decide(self, turn: Turn) -> Decision:
        try:
            decision = self._player.decide(turn)
        except UnansweredTurn as fault:
            if not (fault.request_refused and self._stand_in):
                raise
            decision = self._stand_in.decide(turn)
            self._on_change(str(fault))
            self._player.close()
            self._player, self._stand_in, self._mixed = self._stand_in, None, True
        if self._mixed:
            return replace(decision, diagnostic=(decision.diagnostic or {}) | {OTHER_SETUP: True})
        return decision

    def close(self) -> None:
        self._player.close()
        if self._stand_in:
            self._stand_in.close()
