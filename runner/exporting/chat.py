"""A run as chat fine-tuning examples: for each legal move, the request that was answered, and the answer."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from runner.exporting.export import about
from runner.exporting.output import Line
from runner.exporting.turns import turns
from runner.faults import RunnerFault
from runner.players.llm import tools_for
from runner.players.llm.prompt import Prompt, load_prompt
from shared_scoring.actions import ACTIONS
from shared_scoring.phases import BLIND_SELECT, HAND, PACK, ROUND_EVAL, SHOP
from shared_scoring.private_text import HIDDEN
from shared_scoring.referee.turn import Turn
from shared_scoring.transcript import Move, Transcript
from shared_scoring.verdict import Accepted

ILLEGAL = "illegal"
NOT_ON_OFFER = "not among the actions on offer"
UNKNOWN_PROMPT = "prompt not known (--rebuilt-prompts includes them)"
NOT_RENDERED = "the templates cannot show the state"

_ASKED_IN = (BLIND_SELECT, HAND, ROUND_EVAL, SHOP, PACK)
# What a board's redaction or our scrubber leaves in a text that it has changed.
_REDACTED = re.compile(rf"{re.escape(HIDDEN)}|\N{{HORIZONTAL ELLIPSIS}}|://|~[\\/]")


@dataclass(frozen=True)
class Chat:
    prompt: Prompt  # known beside the built-in one
    rebuild: bool  # whether `prompt` stands in for one that is not known, or such turns are left out
    with_metadata: bool
    left_out: Counter[str] = field(default_factory=Counter)  # moves, by cause

    def examples(self, transcript: Transcript, verdict: Accepted, *, as_written: bool) -> Iterator[Line]:
        """`as_written` is whether the transcript is known to be just as the runner wrote it."""
        read, mode = transcript.model.known_prompt(transcript.code_hash), transcript.model.mode
        own = next((each for each in (self.prompt, load_prompt()) if each.hash == read), None)
        run = about(transcript, verdict)
        for step, (turn, move) in enumerate(turns(transcript)):
            if cause := _why_no_example(move):
                self.left_out[cause] += 1
                continue
            exact = own if as_written or not _may_be_redacted(turn) else None
            if not (exact or self.rebuild):
                self.left_out[UNKNOWN_PROMPT] += 1
                continue
            again = bool(exact and (move.diagnostic or {}).get("askedAgain"))
            try:
                request = (exact or self.prompt).messages(turn, mode, again=again)
            except RunnerFault:
                self.left_out[NOT_RENDERED] += 1
                continue
            line: Line = {"messages": [*request, _call(move, step) if mode == "tools" else _json_answer(move)]}
            if mode == "tools":
                line["tools"] = tools_for(move.state.legal_actions)
            if self.with_metadata:
                line["metadata"] = {"run": run, "step": step, "prompt": "exact" if exact else "rebuilt"}
            yield line


def _why_no_example(move: Move) -> str | None:
    if move.refused:
        return ILLEGAL
    on_offer = move.tool in ACTIONS and move.tool in move.state.legal_actions and move.state.state in _ASKED_IN
    return None if on_offer else NOT_ON_OFFER


def _may_be_redacted(turn: Turn) -> bool:
    return any(_REDACTED.search(text) for text in (turn.notes, turn.last_error or ""))


def _arguments(move: Move) -> Line:
    """An action without arguments is legal whatever it was given."""
    return dict(move.args) if isinstance(move.args, dict) else {}


def _call(move: Move, step: int) -> Line:
    function = {"name": move.tool, "arguments": json.dumps(_arguments(move), ensure_ascii=False)}
    call = {"id": f"call{step:05}", "type": "function", "function": function}
    return {"role": "assistant", "content": move.reasoning or "", "tool_calls": [call]}


def _json_answer(move: Move) -> Line:
    args = _arguments(move)
    notes = {"notes": args.pop("notes")} if "notes" in args else {}
    answer = {"reasoning": move.reasoning or "", "tool": move.tool, "args": args} | notes
    return {"role": "assistant", "content": json.dumps(answer, ensure_ascii=False)}
