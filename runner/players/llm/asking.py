"""Ask a model for one turn's move, and record what it answered, whichever route carries the requests.

`ModelPlayer` and the Inspect player only send requests. When to ask again, whether an answer counts and what is
recorded are decided here, so that a model earns the same score by either. All of a model's text is scrubbed here.
"""

from collections.abc import Collection, Iterator

from runner.players.llm.failures import NoAnswer
from runner.players.llm.moves import Cause, FoundMove, NoMove, find_move
from runner.players.llm.replies import Answer, provider_failure
from runner.players.llm.usage import Usage, UsageTotal
from runner.players.llm.values import Json, Scrub, as_object, as_text, kept, kept_text
from runner.players.player import REASONING_LIMIT
from shared_scoring.actions import ACTIONS
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.provider_info import reworded
from shared_scoring.transcript.schema import LONGEST_ID
from shared_scoring.transcript.truncation import TOOL_LIMIT

_PROBLEMS: dict[Cause, str] = {
    "text_only": "Your answer named no action in the form asked for.",
    "empty": "Your answer was empty.",
    "cut_off": "Your answer reached the token limit before it gave an action.",
    "unclosed_thinking": "Your answer ended inside its thinking, before it gave an action.",
    "ambiguous": "Your answer held several different actions. Give exactly one.",
    "bad_arguments": "Your action had no name, or its arguments were not valid JSON.",
    "rejected": "Your answer was not a well-formed call of an action on offer.",
}
PREFLIGHT_TOOL = "select_blind"
PREFLIGHT_TEXT = f"Call {PREFLIGHT_TOOL}."
_MALFORMED = ("ambiguous", "bad_arguments", "rejected")


def preflight_failure(answer: Answer) -> NoAnswer | None:
    """Return the server's fault, if the answer to `PREFLIGHT_TEXT` shows that it cannot send a call."""
    if answer.calls or answer.rejected or answer.cut_off:
        return None
    return NoAnswer("the server announces tool calls and returns none", False, kind="no_tools")


class TurnRequests:
    """The requests of one turn: their answers, their usage, and the events that the move's diagnostic reports."""

    def __init__(self, mode: str, offered: Collection[str], max_tokens: int) -> None:
        self._mode, self._offered, self._max_tokens = mode, offered, max_tokens
        self.answers: list[Answer] = []
        self.move: FoundMove | NoMove = NoMove("empty")  # of the last answer
        self.usage = UsageTotal()
        self.events: Json = {}

    def attempts(self) -> Iterator[bool]:
        """Yield once for each time that the model is asked, with whether it is being asked again.

        The caller appends an answer to `answers` each time. In tools mode, one without a call earns a second request.
        """
        yield False
        self.move = find_move(self.answers[-1], self._offered, self._mode)
        if self._mode == "tools" and isinstance(self.move, NoMove) and self.move.cause in ("text_only", "empty"):
            self.events["askedAgain"] = True
            yield True
            self.move = find_move(self.answers[-1], self._offered, self._mode)

    def read(self, outcome: Answer | NoAnswer, usage: Usage, offered: Collection[str]) -> Answer | NoAnswer:
        """Count a reply's usage, and return its answer, or a failure if the provider is why it holds no move."""
        if isinstance(outcome, Answer) and isinstance(find_move(outcome, offered, self._mode), NoMove):
            outcome = provider_failure(outcome, usage, self._max_tokens) or outcome
        self.usage.add(usage, answered=isinstance(outcome, Answer))
        return outcome

    def start_preflight(self) -> bool:
        """Say whether the server must show that it can send a call before a move is charged, and note it if so.

        It must if it announced one and sent none: https://github.com/vllm-project/vllm/issues/53255
        """
        if len(self.answers) > 1 and self.answers[-1].finish_reason == "tool_calls" and isinstance(self.move, NoMove):
            self.events["preflight"] = True
        return "preflight" in self.events

    def count_retry(self) -> None:
        """Note that a request is sent again after a provider's failure."""
        self.events["providerRetries"] = self.events.get("providerRetries", 0) + 1

    def decision(self, scrub: Scrub) -> Decision:
        """Return the record of the turn, once `attempts` has ended."""
        answer, move, diagnostic = self.answers[-1], self.move, dict(self.events)
        total, known = self.usage.total, self.usage.known
        texts = [text for each in self.answers for text in (each.reasoning, each.content)]
        if isinstance(move, FoundMove):
            tool = move.tool if move.tool in ACTIONS else kept_text(move.tool, scrub, TOOL_LIMIT)
            args, problem = kept(move.args, scrub), None
            if move.reasoning is not None:
                texts[-1] = move.reasoning
            texts.append(as_text(as_object(move.args).get("reasoning")))
            diagnostic["repairs"] = list(move.repairs)
        else:
            tool = "parse_error" if move.cause in _MALFORMED else "no_tool_call"
            args, problem = {}, _PROBLEMS[move.cause]
            diagnostic |= {"cause": move.cause, "raw": move.raw}
        diagnostic["ignoredCalls"] = [as_text(call.get("name")) for call in answer.calls[1:]]
        if total[:3] != known[:3]:
            diagnostic["knownUsage"] = dict(zip(("tokensIn", "tokensOut", "costUsd"), known[:3], strict=True))
        return Decision(
            tool=tool,
            args=args,
            reasoning=kept_text("\n\n".join(filter(None, map(str.strip, texts))), scrub, REASONING_LIMIT) or None,
            problem=problem,
            finish_reason=answer.finish_reason and kept_text(answer.finish_reason, scrub, TOOL_LIMIT),
            diagnostic={name: kept(value, scrub) for name, value in diagnostic.items() if value} or None,
            tokens_in=total.tokens_in,
            tokens_out=total.tokens_out,
            cost_usd=total.cost_usd,
            tokens_cached=total.tokens_cached,
            tokens_reasoning=total.tokens_reasoning,
            served=reworded(answer.served, lambda text: kept_text(text, scrub, LONGEST_ID)),
        )
