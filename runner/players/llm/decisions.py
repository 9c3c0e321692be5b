"""From an answer to the record of it. All of a model's text is scrubbed here."""

from runner.players.llm.moves import Cause, FoundMove, NoMove
from runner.players.llm.replies import Answer
from runner.players.llm.usage import Bill
from runner.players.llm.values import Json, Scrub, as_object, as_text, kept, kept_text
from runner.players.player import REASONING_LIMIT, TOOL_LIMIT
from shared_scoring.actions import ACTIONS
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.provider_info import reworded
from shared_scoring.transcript.schema import LONGEST_ID

_PROBLEMS: dict[Cause, str] = {
    "text_only": "Your answer named no action in the form asked for.",
    "empty": "Your answer was empty.",
    "cut_off": "Your answer reached the token limit before it gave an action.",
    "unclosed_thinking": "Your answer ended inside its thinking, before it gave an action.",
    "ambiguous": "Your answer held several different actions. Give exactly one.",
    "bad_arguments": "Your action had no name, or its arguments were not valid JSON.",
    "rejected": "Your answer was not a well-formed call of an action on offer.",
}
_MALFORMED = ("ambiguous", "bad_arguments", "rejected")


def decision_of(answers: list[Answer], move: FoundMove | NoMove, bill: Bill, events: Json, scrub: Scrub) -> Decision:
    """`move` is from the last of `answers`, and `events` is what else the turn's diagnostic should say."""
    answer, diagnostic, total = answers[-1], dict(events), bill.total
    texts = [text for each in answers for text in (each.reasoning, each.content)]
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
    if total[:3] != bill.known[:3]:
        diagnostic["knownUsage"] = dict(zip(("tokensIn", "tokensOut", "costUsd"), bill.known[:3], strict=True))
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
