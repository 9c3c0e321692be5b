"""Practice games as a Gymnasium environment. Importing this package registers it."""

from runner.extras import optional_imports

with optional_imports("runner.gym"):
    import gymnasium

from runner.gym.env import BalatroEnv
from runner.gym.moves import MOVES

__all__ = ["ENV_ID", "MOVES", "BalatroEnv"]

ENV_ID = "Anteproof/Balatro-v0"

gymnasium.register(ENV_ID, entry_point="runner.gym:BalatroEnv")
