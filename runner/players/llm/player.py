"""Play a model's turns over HTTP: send the requests, wait out the provider's failures, and adapt to its refusals."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from runner.faults import ProviderFault, RunnerFault
from runner.network import LONGEST_WAIT, retry_wait
from runner.players.llm.asking import PREFLIGHT_TEXT, PREFLIGHT_TOOL, TurnRequests, preflight_failure
from runner.players.llm.endpoint import ProviderEndpoint, completions_url, public_host
from runner.players.llm.failures import BAD_REQUEST, NoAnswer
from runner.players.llm.limits import ServerWatch
from runner.players.llm.moves import NoMove, find_move
from runner.players.llm.parameters import CHAT, JSON_OBJECT, Parameters, effort_not_applied, effort_problem
from runner.players.llm.prompt import load_prompt, tools_for
from runner.players.llm.quirks import context_cure, tools_cure
from runner.players.llm.replies import Answer, read_reply
from runner.players.llm.usage import Usage, read_usage
from runner.players.llm.values import Json, Scrub, kept_text
from runner.players.player import ModelSpec
from shared_scoring.referee.journal import OTHER_SETUP, REFUSED_PARAMETERS
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import LONGEST_ID, LONGEST_NAME, Model

_RETRIES = 6
_COSTLY_RETRIES = 1  # asking again would also select for short thinking
_CAUSE_LIMIT = 500
_GAVE_UP = (None, 408, 504, 524)  # None is a connection that was dropped, or a reply that broke off
_THINKING_SECONDS = 30  # a gateway that gives up sooner was not waiting for the model
_MAY_BE_TOO_LARGE = (402, 413)  # whatever their words
_NO_SUCH_API = (404, 405, 501)

_PREFLIGHT = {"messages": [{"role": "user", "content": PREFLIGHT_TEXT}], "tools": tools_for([PREFLIGHT_TOOL])}
_NO_ROOM = (
    "the model's context is too small. Raise it with {}, or lower MODEL_MAX_TOKENS, which is maxTokens in a preset"
)
_FEWER_TOKENS = "lower MODEL_MAX_TOKENS, which is maxTokens in a preset, or raise the account's limit"
_USE_RESPONSES = 'if the provider has the Responses API, set MODEL_API=responses, or "api": "responses" in a preset'
_ADVICE = {
    401: "check the key",
    402: "check the account's credit",
    403: "check the key and its access to this model",
    404: "check the base URL and the model's id",
}


class UnansweredTurn(ProviderFault):
    """Raised when the provider gives no answer. It carries what the turn's requests used, since no move will."""

    def __init__(self, message: str, usage: Usage, *, request_refused: bool = False, public: str | None = None) -> None:
        super().__init__(message)
        self.public = public
        self.request_refused = request_refused  # so other settings might be answered
        self.tokens_in, self.tokens_out, self.cost_usd = usage[:3]


class ModelPlayer:
    """A model behind an OpenAI-compatible endpoint, for one thread at a time.

    `on_wait` is told the cause and length of each pause, and `sleep` makes it.
    """

    def __init__(
        self,
        spec: ModelSpec,
        *,
        preset: str | None = None,
        prompt_dir: Path | None = None,
        scrub: Scrub = lambda text: text,
        on_wait: Callable[[str, float], None] = lambda cause, seconds: None,
        sleep: Callable[[float], object] = time.sleep,
    ) -> None:
        self._spec, self._scrub, self._on_wait, self._sleep = spec, scrub, on_wait, sleep
        if problem := effort_problem(spec, completions_url(spec.base_url)):
            raise RunnerFault(problem)
        self._prompt, self._preset = load_prompt(prompt_dir), preset
        self._parameters = Parameters(spec)
        self._endpoint = ProviderEndpoint(spec)
        self._host = public_host(self._endpoint.url)
        self._watch = ServerWatch(spec, self._endpoint)
        self._calls_arrive = False

    @property
    def model(self) -> Model:
        """Describe the model for the transcript, with the settings really used so far."""
        return Model(
            name=self._spec.name[:LONGEST_NAME],
            base_url_host=self._host[:LONGEST_ID],
            model_id=self._spec.model_id[:LONGEST_ID],
            mode=self._spec.mode,
            settings=replace(self._parameters.settings, preset=self._preset),
            prompt_hash=self._prompt.hash,
        )

    def leave_out(self, refused: Iterable[str]) -> None:
        """Go on as a player would whose provider had refused these parameters."""
        for name in refused:
            self._parameters.drop(name)

    def close(self) -> None:
        self._endpoint.close()

    def decide(self, turn: Turn) -> Decision:
        """Ask the model for a move, or raise UnansweredTurn."""
        mode, offered = self._spec.mode, self._prompt.offered(turn)
        requests = TurnRequests(mode, offered, self._spec.max_tokens)
        for again in requests.attempts():
            # The first answer is not sent back: some providers then demand its reasoning too.
            request: Json = {"messages": self._prompt.messages(turn, mode, again=again)}
            if mode == "tools":
                request["tools"] = tools_for(offered)
            requests.answers.append(self._ask(request, offered, requests, call_required=again))
        if not self._calls_arrive and requests.start_preflight():
            answer = self._ask(_PREFLIGHT, (PREFLIGHT_TOOL,), requests, call_required=True)
            if failure := preflight_failure(answer):
                raise self._fault(failure, requests, tools_cure(), refused=True) from None
        return requests.decision(self._scrub)

    def _ask(self, request: Json, offered: Sequence[str], requests: TurnRequests, *, call_required: bool) -> Answer:
        retries = costly = 0
        switched_by: NoAnswer | None = None  # the refusal that led to the Responses API
        while True:
            body = self._parameters.body(request, call_required=call_required)
            outcome, headers = self._exchange(body, offered, requests)
            if isinstance(outcome, Answer):
                self._calls_arrive |= bool(outcome.calls)
                if not (self._parameters.asks_for_any_json and _is_prose(outcome, offered)):
                    return outcome
                self._parameters.drop(JSON_OBJECT)
                requests.events.setdefault(REFUSED_PARAMETERS, []).append(JSON_OBJECT)
                continue
            if changed := self._parameters.adapt(outcome):
                requests.events.setdefault(REFUSED_PARAMETERS, []).append(changed)
                switched_by = outcome if changed == CHAT else switched_by
                continue
            if switched_by and outcome.status in _NO_SUCH_API:
                self._parameters.stay_with_chat()
                note = f"the Responses API was tried too, and answered {outcome.status}"
                raise self._fault(switched_by, requests, note, refused=True) from None
            if not outcome.retryable:
                refused = outcome.status in (*BAD_REQUEST, *_MAY_BE_TOO_LARGE) or outcome.kind not in (None, "costly")
                raise self._fault(outcome, requests, self._advice(outcome), refused=refused) from None
            costly += outcome.kind == "costly"
            seconds = retry_wait(retries, headers)
            if retries == _RETRIES or costly > _COSTLY_RETRIES:
                raise self._fault(outcome, requests, f"tried {retries + 1} times") from None
            if seconds > LONGEST_WAIT:
                raise self._fault(outcome, requests, f"it asks for a wait of {seconds:.0f} s") from None
            retries += 1
            requests.count_retry()
            self._on_wait(self._line(outcome.text), seconds)
            self._sleep(seconds)

    def _exchange(
        self, body: Json, offered: Sequence[str], requests: TurnRequests
    ) -> tuple[Answer | NoAnswer, Mapping[str, str]]:
        spec, api, began = self._spec, self._parameters.api, time.monotonic()
        response = self._endpoint.post(body, api)
        headers: Mapping[str, str] = {}
        outcome: Answer | NoAnswer
        if isinstance(response, NoAnswer):
            outcome, usage = response, Usage()
        else:
            outcome, reported = read_reply(response.status_code, response.content, api)
            headers = response.headers
            usage = read_usage(reported, spec, headers)
        if isinstance(outcome, NoAnswer):
            if outcome.status in _GAVE_UP and time.monotonic() - began >= _THINKING_SECONDS:
                outcome = replace(outcome, kind="costly")
        elif problem := effort_not_applied(spec.reasoning_effort, outcome.effort, headers):
            outcome = NoAnswer(problem, retryable=False)
        else:
            outcome = self._watch.fault(body, outcome, usage, headers, calls_arrive=self._calls_arrive) or outcome
        return requests.read(outcome, usage, offered), headers

    def _advice(self, failure: NoAnswer) -> str | None:
        if failure.kind == "context":
            return _NO_ROOM.format(failure.cure or context_cure())
        if failure.kind == "tokens":
            return _FEWER_TOKENS
        if failure.kind == "no_tools":
            return tools_cure()
        status = 401 if "bad_key" in failure.means else 404 if "no_model" in failure.means else failure.status
        return _USE_RESPONSES if self._parameters.wants_responses(failure) else _ADVICE.get(status or 0)

    def _line(self, text: str) -> str:
        return " ".join(kept_text(text, self._scrub, _CAUSE_LIMIT).split())

    def _fault(
        self, failure: NoAnswer, requests: TurnRequests, note: str | None = None, *, refused: bool = False
    ) -> UnansweredTurn:
        message, public = (
            f"no answer from {self._scrub(self.model.name)}: {self._line(cause)}{f' ({note})' if note else ''}"
            for cause in (failure.text, failure.public)
        )
        return UnansweredTurn(message, requests.usage.known, request_refused=refused, public=public)


def _is_prose(answer: Answer, offered: Sequence[str]) -> bool:
    """Say whether an answer without a move shows that the server does not enforce JSON."""
    move = find_move(answer, offered, "json")
    is_text = isinstance(move, NoMove) and move.cause in ("text_only", "cut_off")
    return is_text and not answer.content.lstrip().startswith(("{", "<think")) and bool(answer.content.strip())


class ResumedPlayer:
    """A model that goes on with a paused game under the setup that the game began with, for as long as it can.

    `fallback` has the command's settings. It takes over if the provider refuses the game's own and accepts those.
    """

    def __init__(
        self, player: ModelPlayer, fallback: ModelPlayer | None, on_change: Callable[[str], None], *, mixed: bool
    ) -> None:
        self._player, self._fallback, self._on_change, self._mixed = player, fallback, on_change, mixed

    @property
    def model(self) -> Model:
        return self._player.model

    def decide(self, turn: Turn) -> Decision:
        """Ask for a move, and mark it if the game's setup has changed."""
        try:
            decision = self._player.decide(turn)
        except UnansweredTurn as fault:
            if not (fault.request_refused and self._fallback):
                raise
            decision = self._fallback.decide(turn)
            self._on_change(str(fault))
            self._player.close()
            self._player, self._fallback, self._mixed = self._fallback, None, True
        if self._mixed:
            return replace(decision, diagnostic=(decision.diagnostic or {}) | {OTHER_SETUP: True})
        return decision

    def close(self) -> None:
        self._player.close()
        if self._fallback:
            self._fallback.close()
