"""What the pages call a track and a seed."""

from shared_scoring.transcript.schema import GameKind
from shared_scoring.verdict import Track

GAME_NAMES: dict[GameKind, str] = {"real": "Real game", "hosted": "Hosted game", "practice": "Practice table"}
_LONGEST_SEED = 20
_SEED_START = 8


def track_name(track: Track) -> str:
    return (
        f"{GAME_NAMES[track.game]}, {track.deck.title()} Deck, {track.stake.title()} Stake, to ante {track.target_ante}"
    )


def short_seed(seed: str) -> str:
    """A hosted game's seed has 64 digits, of which the first few tell it from the others."""
    return seed if len(seed) <= _LONGEST_SEED else f"{seed[:_SEED_START]}\N{HORIZONTAL ELLIPSIS}"
