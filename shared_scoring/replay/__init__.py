"""Rebuilding a game from its seed and moves, and comparing it with its transcript.

`strict` is the plain fold. `follow` adds the tolerance for the real game's timing, and says why that is sound.
"""

from shared_scoring.replay.replayer import Replayer, StrictReplayer
from shared_scoring.replay.search import Replay, replay

__all__ = ["Replay", "Replayer", "StrictReplayer", "replay"]
