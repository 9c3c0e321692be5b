"""Measures requests without sending them, for estimates of what they will cost."""

from math import ceil

import msgspec

from runner.players.llm.prompt import Prompt, tools_for
from runner.players.llm.samples import sample_turns
from runner.players.player import Mode
from shared_scoring.actions import NOTES_LIMIT
from shared_scoring.phases import BLIND_SELECT, HAND, PACK, ROUND_EVAL, SHOP
from shared_scoring.referee.turn import Turn

BYTES_A_TOKEN = 3.5
_TOKENIZER_MARGIN = 1.1  # for a small vocabulary, and the chat template's own tokens


def request_size(prompt: Prompt, turn: Turn, mode: Mode) -> int:
    """Return the bytes of a turn's messages and tools."""
    tools = tools_for(prompt.offered(turn)) if mode == "tools" else []
    return len(msgspec.json.encode([prompt.messages(turn, mode), tools]))


def sample_tokens(prompt: Prompt, mode: Mode) -> list[float]:
    """Estimate the tokens that a prompt takes on a bare and a crowded turn of each phase."""
    turns = (turn for phase in (BLIND_SELECT, HAND, ROUND_EVAL, SHOP, PACK) for turn in sample_turns(phase))
    return [request_size(prompt, turn, mode) / BYTES_A_TOKEN for turn in turns]


def longest_turn_tokens(prompt: Prompt, mode: Mode) -> int:
    """Estimate a game's longest request, to the next hundred tokens: a crowded turn, with all the notes it may have."""
    tokens = (max(sample_tokens(prompt, mode)) + NOTES_LIMIT / BYTES_A_TOKEN) * _TOKENIZER_MARGIN
    return ceil(tokens / 100) * 100
