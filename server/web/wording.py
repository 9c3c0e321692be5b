"""Runs, tracks, spot checks and the log's acts, as the pages word them."""

import math
from typing import NamedTuple

from server.runs.records import StoredRun
from shared_scoring.protocol.hosted import EXPIRY_DAYS
from shared_scoring.review.results import BOUNDS, CAVEAT, CHIPS_LEFT, ILLEGAL_CAUSES, JUDGEMENTS, LOSS_CAUSES
from shared_scoring.score import BLINDS_PER_ANTE, STUCK_ILLEGAL, STUCK_UNCHANGED
from shared_scoring.spot_check.measures import MeasureName
from shared_scoring.transcript.schema import GameKind
from shared_scoring.verdict import Outcome, Track

_LEFT = {"resigned": "Resigned: its player gave it up", "expired": f"Expired: it had no move for {EXPIRY_DAYS} days"}
# The page's script draws the review, in the words that the runner prints.
REVIEW = {
    "caveat": CAVEAT,
    "chips_left": CHIPS_LEFT,
    "judgements": JUDGEMENTS,
    "bounds": BOUNDS,
    "causes": LOSS_CAUSES,
    "illegal": ILLEGAL_CAUSES,
}
OUTCOMES: dict[Outcome, str] = {
    "won": "It passed the target ante.",
    "lost": "It missed a blind's target.",
    "stuck": (
        f"It made {STUCK_ILLEGAL} illegal moves in a row, or {STUCK_UNCHANGED} that changed nothing, "
        "or it was given up, as a hosted game is when it is resigned or expires."
    ),
    "cap": "Its runner stopped it at a limit.",
    "error": "It was cut short, as by a failure of the provider or the game.",
}
MEASURES: dict[MeasureName, str] = {
    "agreement": "How often a move equals the other answers in its position",
    "chips": "How much of the best play's chips a play scores",
    "legal": "How often a move is legal",
    "greedy": "How often a move is the one that the greedy bot makes",
}
# The log's acts whose subject may be an entry.
ENTRY_ACTS = {
    "withdraw": "An entry's games were withdrawn by their submitter",
    "lead": "An entry was chosen to lead its confirmed row",
    "unlead": "An entry is no longer chosen to lead its row",
    "hide": "An entry was taken off the board",
    "unhide": "An entry was put back on the board",
    "spot check": "An entry was spot-checked",
    "retract": "An entry's spot check was taken back",
    "unretract": "An entry's spot check was restored",
}
GAME_NAMES: dict[GameKind, str] = {"real": "Real game", "hosted": "Hosted game", "practice": "Practice table"}
_LONGEST_SEED = 20
_SEED_START = 8


class Arithmetic(NamedTuple):
    """A run's progress: the blinds behind it and its share of the next, out of `blinds`."""

    behind: int
    share: float
    blinds: int


def arithmetic(run: StoredRun) -> Arithmetic:
    """Split the stored progress into its terms. A share is at most 0.99, so they can be told apart again."""
    blinds = run.target_ante * BLINDS_PER_ANTE
    position = round(run.progress * blinds, 6)
    return Arithmetic(math.floor(position), position % 1, blinds)


def ending(run: StoredRun) -> str:
    """Say how a run ended."""
    for flag in run.flags:
        if flag.code in _LEFT:
            return f"{_LEFT[flag.code]}. It is scored where it stood."
    return {
        "won": f"Won: it passed ante {run.target_ante}.",
        "lost": f"Lost to {run.ended_by or 'a blind'}.",
        "stuck": "Stuck: its moves were refused or changed nothing.",
        "error": "Unfinished: the provider or the game failed. It does not count toward the model's mean.",
        "cap": "Unfinished: it reached its runner's limit. It does not count toward the model's mean.",
    }[run.outcome]


def duration(ms: float | None) -> str:
    """Format a length of time in seconds, minutes or hours."""
    if ms is None:
        return "\N{EN DASH}"
    seconds = round(ms / 1000)
    return f"{seconds} s" if seconds < 120 else f"{seconds / 60:.0f} min" if seconds < 7200 else f"{ms / 3.6e6:,.1f} h"


def track_name(track: Track) -> str:
    """Name a track in words."""
    return (
        f"{GAME_NAMES[track.game]}, {track.deck.title()} Deck, {track.stake.title()} Stake, to ante {track.target_ante}"
    )


def short_seed(seed: str) -> str:
    """Shorten a long seed. A hosted game's seed has 64 digits, of which the first few tell it from the others."""
    return seed if len(seed) <= _LONGEST_SEED else f"{seed[:_SEED_START]}\N{HORIZONTAL ELLIPSIS}"
