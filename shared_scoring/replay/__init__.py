"""Rebuilding a game from its seed and moves, and comparing it with its transcript."""

from shared_scoring.replay.follow import Follower
from shared_scoring.replay.search import Replay, replay

__all__ = ["Follower", "Replay", "replay"]
