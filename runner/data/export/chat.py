"""Turns a run into chat fine-tuning examples: for each legal move, the request that was answered, and the answer."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from runner.data.export.fields import provider_fields, run_fields
from runner.data.export.loadable import Line, loadable
from runner.faults import RunnerFault
from runner.players.llm import tools_for
from runner.players.llm.prompt import Prompt, load_prompt
from shared_scoring.actions import ACTIONS
from shared_scoring.phases import BLIND_SELECT, HAND, PACK, ROUND_EVAL, SHOP
from shared_scoring.replay.turns import had_other_setup, may_be_redacted, turns_of
from shared_scoring.transcript.schema import Move, Transcript
from shared_scoring.transcript.truncation import is_truncated
from shared_scoring.verdict import Accepted

ILLEGAL = "illegal"
NOT_ON_OFFER = "not among the actions on offer"
UNKNOWN_PROMPT = "prompt not known (name it with --prompt-dir, or include them with --rebuilt-prompts)"
NOT_RENDERED = "the templates cannot show the state"

VARYING_IN_CHAT = ("/messages", "/tools/function/parameters")

_ASKED_IN = (BLIND_SELECT, HAND, ROUND_EVAL, SHOP, PACK)


@dataclass(frozen=True)
class Chat:
    """The options of a chat export, and its count of the moves that were left out."""

    prompt: Prompt  # known beside the built-in one
    rebuild: bool  # whether `prompt` stands in for one that is not known, or such turns are left out
    with_metadata: bool
    left_out: Counter[str] = field(default_factory=Counter)  # moves, by cause
    mode: str | None = None  # of every example; by default, the one that each run was played in
    string_arguments: bool = False  # as OpenAI wants them; chat templates want an object

    def examples(self, transcript: Transcript, verdict: Accepted, *, as_written: bool) -> Iterator[Line]:
        """Yield an example for each usable move. `as_written` says that the transcript is just as the runner wrote
        it.
        """
        mode = self.mode or transcript.model.mode
        known = "exact" if mode == transcript.model.mode else "converted"
        as_written = as_written and not any(map(is_truncated, transcript.moves))
        read = transcript.model.known_prompt(transcript.code_hash)
        own = next((each for each in (self.prompt, load_prompt()) if each.hash == read), None)
        run = run_fields(transcript, verdict)
        for step, (turn, move) in enumerate(turns_of(transcript)):
            if cause := _why_no_example(move):
                self.left_out[cause] += 1
                continue
            changed = had_other_setup(transcript, move)
            exact = own if not changed and (as_written or not may_be_redacted(transcript, step, turn)) else None
            if not (exact or self.rebuild):
                self.left_out[UNKNOWN_PROMPT] += 1
                continue
            offered = (exact or self.prompt).offered(turn)
            if move.tool not in offered:
                self.left_out[NOT_ON_OFFER] += 1
                continue
            again = bool(exact and known == "exact" and (move.diagnostic or {}).get("askedAgain"))
            try:
                request = (exact or self.prompt).messages(turn, mode, again=again)
            except RunnerFault:
                self.left_out[NOT_RENDERED] += 1
                continue
            answer = _call(move, step, as_string=self.string_arguments) if mode == "tools" else _json_answer(move)
            line: Line = {"messages": [*request, answer]}
            if mode == "tools":
                line["tools"] = tools_for(offered)
            if self.with_metadata:
                line["metadata"] = {"run": run, "step": step, "prompt": known if exact else "rebuilt"}
                line["metadata"] |= provider_fields(move, transcript.model)
            yield line


def _why_no_example(move: Move) -> str | None:
    if move.refused:
        return ILLEGAL
    on_offer = move.tool in ACTIONS and move.tool in move.state.legal_actions and move.state.state in _ASKED_IN
    return None if on_offer else NOT_ON_OFFER


def _arguments(move: Move) -> Line:
    """Return a copy of a move's arguments. An action without any is legal whatever it was given."""
    return dict(move.args) if isinstance(move.args, dict) else {}


def _call(move: Move, step: int, *, as_string: bool) -> Line:
    args = _arguments(move)
    function = {"name": move.tool, "arguments": json.dumps(args, ensure_ascii=False) if as_string else loadable(args)}
    call = {"id": f"call{step:05}", "type": "function", "function": function}
    return {"role": "assistant", "content": move.reasoning or "", "tool_calls": [call]}


def _json_answer(move: Move) -> Line:
    args = _arguments(move)
    notes = {"notes": args.pop("notes")} if "notes" in args else {}
    answer = {"reasoning": move.reasoning or "", "tool": move.tool, "args": args} | notes
    return {"role": "assistant", "content": json.dumps(answer, ensure_ascii=False)}
