"""What providers said of a game's answers: who served them, and how many tokens were cached or spent on reasoning."""

from collections.abc import Callable

from msgspec.structs import asdict

from shared_scoring.transcript import Served


def reworded(served: Served | None, change: Callable[[str], str]) -> Served | None:
    """With each of its texts changed."""
    return served and Served(**{name: text and change(text) for name, text in asdict(served).items()})
