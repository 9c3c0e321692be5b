"""A turn with a model: ask, wait out the provider's failures, and say what was answered."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from runner.faults import ProviderFault
from runner.players.llm.decisions import decision_of
from runner.players.llm.endpoint import ProviderEndpoint, public_host
from runner.players.llm.moves import FoundMove, NoMove, find_move
from runner.players.llm.parameters import BAD_REQUEST, Parameters
from runner.players.llm.prompt import load_prompt
from runner.players.llm.replies import Answer, NoAnswer, read_reply
from runner.players.llm.tools import tools_for
from runner.players.llm.usage import Bill, Usage, read_usage
from runner.players.llm.values import Json, Scrub, kept_text
from runner.players.spec import ModelSpec
from runner.support.retries import LONGEST_WAIT, retry_wait
from shared_scoring.referee.entries import REFUSED_PARAMETERS
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript import LONGEST_ID, LONGEST_NAME, Model

_RETRIES = 6
_CAUSE_LIMIT = 500

_NO_TOOL_PARSER = (
    "the server cannot return tool calls. Start vLLM with --enable-auto-tool-choice and --tool-call-parser, "
    'or set MODEL_MODE=json ("mode": "json" in a preset)'
)
_PREFLIGHT = {"messages": [{"role": "user", "content": "Call select_blind."}], "tools": tools_for(["select_blind"])}
_ADVICE = {
    401: "check the key",
    402: "check the account's credit",
    403: "check the key and its access to this model",
    404: "check the base URL and the model's id",
}


class UnansweredTurn(ProviderFault):
    """It carries what the turn's requests used all the same, since no move will."""

    def __init__(self, message: str, usage: Usage, *, request_refused: bool = False) -> None:
        super().__init__(message)
        self.request_refused = request_refused  # so other settings might be answered
        self.tokens_in, self.tokens_out, self.cost_usd = usage[:3]


@dataclass
class _Requests:
    """What a turn's requests have come to so far."""

    bill: Bill = field(default_factory=Bill)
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
        mode, offered = self._spec.mode, turn.state.legal_actions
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
        if not answer.calls and not answer.rejected and answer.finish_reason != "length":
            raise self._fault(_NO_TOOL_PARSER, requests, refused=True) from None

    def _ask(self, request: Json, offered: Sequence[str], requests: _Requests, *, call_required: bool) -> Answer:
        retries = 0
        while True:
            body = self._parameters.for_request(call_required=call_required) | request
            outcome, headers = self._exchange(body, offered, requests.bill)
            if isinstance(outcome, Answer):
                self._calls_arrive |= bool(outcome.calls)
                return outcome
            if "--tool-call-parser" in outcome.text or "--enable-auto-tool-choice" in outcome.text:
                raise self._fault(_NO_TOOL_PARSER, requests, refused=True) from None
            if changed := self._parameters.adapt(outcome):
                requests.events.setdefault(REFUSED_PARAMETERS, []).append(changed)
                continue
            cause = " ".join(kept_text(outcome.text, self._scrub, _CAUSE_LIMIT).split())
            seconds = retry_wait(retries, headers)
            if not outcome.passing:
                advice = _ADVICE.get(outcome.status or 0)
                cause = f"{cause} ({advice})" if advice else cause
                raise self._fault(cause, requests, refused=outcome.status in BAD_REQUEST) from None
            if retries == _RETRIES:
                raise self._fault(f"{cause} (tried {retries + 1} times)", requests) from None
            if seconds > LONGEST_WAIT:
                raise self._fault(f"{cause} (it asks for a wait of {seconds:.0f} s)", requests) from None
            retries += 1
            requests.events["providerRetries"] = requests.events.get("providerRetries", 0) + 1
            self._on_wait(cause, seconds)
            self._sleep(seconds)

    def _exchange(self, body: Json, offered: Sequence[str], bill: Bill) -> tuple[Answer | NoAnswer, Mapping[str, str]]:
        response = self._endpoint.post(body)
        if isinstance(response, NoAnswer):
            return response, {}
        outcome, usage = read_reply(response.status_code, response.content)
        if isinstance(outcome, Answer) and outcome.unfinished:
            move = find_move(outcome, offered, self._spec.mode)
            outcome = outcome if isinstance(move, FoundMove) else NoAnswer("the answer was broken off", passing=True)
        bill.add(read_usage(usage, self._spec), answered=isinstance(outcome, Answer))
        return outcome, response.headers

    def _fault(self, cause: str, requests: _Requests, *, refused: bool = False) -> UnansweredTurn:
        return UnansweredTurn(
            f"no answer from {self.model.name}: {cause}", requests.bill.known, request_refused=refused
        )
