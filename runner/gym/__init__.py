"""Practice games as a Gymnasium environment. Importing this package registers it."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f'runner.gym needs Gymnasium, which `pip install ".[gymnasium]"` adds from Anteproof\'s folder: {error}',
        name=error.name,
    ) from None

from runner.gym.env import BalatroEnv
from runner.gym.moves import MOVES

__all__ = ["ENV_ID", "MOVES", "BalatroEnv"]

ENV_ID = "Anteproof/Balatro-v0"

gymnasium.register(ENV_ID, entry_point="runner.gym:BalatroEnv")
