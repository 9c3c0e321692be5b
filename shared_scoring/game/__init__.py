"""The rules engine: a seed and moves in, states out. `Game` is the way in.

It follows Balatro 1.0.1o as it behaves under Steamodded and balatrobot, on a fully unlocked profile.
"""

from shared_scoring.game.game import Game, IllegalMove

__all__ = ["Game", "IllegalMove"]
