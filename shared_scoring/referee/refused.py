"""What a player is shown of its refused move. It is read from the recorded move, so a transcript rebuilds it."""

import re

import msgspec
from msgspec import Struct

from shared_scoring.transcript.schema import Move

SHOWN_LIMIT = 300  # characters
NO_ACTION = ("no_tool_call", "parse_error")  # what stands for the tool of an answer that held no move

_UNSHOWN_ARGS = ("notes", "reasoning")
# The causes after which a move's reasoning ends with the answer itself. After others it may end with thinking, which
# only some routes pass on.
_ANSWERED_IN_TEXT = ("text_only", "ambiguous")
_BEFORE_THE_END = re.compile(r"\n\n|</think(?:ing)?>", re.IGNORECASE)


class RefusedMove(Struct, frozen=True):
    """A refused move on one line, within `SHOWN_LIMIT`."""

    text: str
    is_call: bool  # an action with its arguments; otherwise the end of an answer in which none could be read


def refused_move(move: Move) -> RefusedMove | None:
    """Return what is shown of a move, or None if it was legal or nothing is kept of it."""
    if not (text := " ".join(refused_text(move).split())):
        return None
    is_call = move.tool not in NO_ACTION
    if len(text) > SHOWN_LIMIT:
        text = f"{text[: SHOWN_LIMIT - 1]}…" if is_call else f"…{text[1 - SHOWN_LIMIT :]}"
    return RefusedMove(text, is_call)


def refused_text(move: Move) -> str:
    """Return the whole text from which `refused_move` is cut."""
    if not move.refused:
        return ""
    if move.tool not in NO_ACTION:
        args = {} if move.args is None else msgspec.to_builtins(move.args, str_keys=True)  # an agent's may be numbers
        if isinstance(args, dict):
            args = {name: value for name, value in args.items() if name not in _UNSHOWN_ARGS}
        return f"{move.tool} {msgspec.json.encode(args, order='sorted').decode()}"
    diagnostic = move.diagnostic or {}
    if diagnostic.get("cause") in _ANSWERED_IN_TEXT:
        return _BEFORE_THE_END.split(move.reasoning or "")[-1]
    return raw if isinstance(raw := diagnostic.get("raw"), str) else ""
