"""A language model as a player. The openai SDK is imported only when one is made."""

from runner.players.llm.player import ModelPlayer, UnansweredTurn
from runner.players.llm.prompt import render, tools_for

__all__ = ["ModelPlayer", "UnansweredTurn", "render", "tools_for"]
