"""Measures requests without sending them, for estimates of what they will cost."""

import msgspec

from runner.players.llm.prompt import Prompt, tools_for
from runner.players.llm.samples import sample_turns
from runner.players.player import Mode
from shared_scoring.phases import BLIND_SELECT, HAND, PACK, ROUND_EVAL, SHOP
from shared_scoring.referee.turn import Turn

BYTES_A_TOKEN = 3.5


def request_size(prompt: Prompt, turn: Turn, mode: Mode) -> int:
    """Return the bytes of a turn's messages and tools."""
    tools = tools_for(prompt.offered(turn)) if mode == "tools" else []
    return len(msgspec.json.encode([prompt.messages(turn, mode), tools]))


def sample_tokens(prompt: Prompt, mode: Mode) -> list[float]:
    """Estimate the tokens that a prompt takes on a bare and a crowded turn of each phase."""
    turns = (turn for phase in (BLIND_SELECT, HAND, ROUND_EVAL, SHOP, PACK) for turn in sample_turns(phase))
    return [request_size(prompt, turn, mode) / BYTES_A_TOKEN for turn in turns]
