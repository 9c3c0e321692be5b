"""Play with a language model. The openai SDK is imported only when a player is made.

`player` sends `prompt`'s messages with `parameters` through `endpoint`. `replies` and `failures` turn what comes back
into an `Answer` or a `NoAnswer`; what servers do differently is in the table of `quirks`, and `limits` finds what they
cut in silence. From there `asking` and `moves` are the same for every route.
"""

from runner.players.llm.player import ModelPlayer, UnansweredTurn
from runner.players.llm.prompt import render, tools_for

__all__ = ["ModelPlayer", "UnansweredTurn", "render", "tools_for"]
