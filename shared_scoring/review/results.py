"""What a review says, and its codes in plain words.

Moves and cards count from 0. The codes are stable: scripts may branch on them.
"""

from typing import Literal

from msgspec import Struct

from shared_scoring.text.formatting import rounded
from shared_scoring.verdict import Outcome

# Raise it whenever some game's review would change, so that boards review their games again.
REVIEW_VERSION = 2

Figure = int | float  # a whole number is written without a point
Judgement = Literal["beat_blind", "best", "enough", "weaker", "missed_finish", "thrown_game", "not_judged"]
MISTAKES: frozenset[Judgement] = frozenset({"weaker", "missed_finish", "thrown_game"})
Bound = Literal["selections", "chance"]
Spending = Literal["jokers", "consumables", "cards", "packs", "vouchers", "rerolls"]
LossCode = Literal[
    "abandoned",
    "stuck",
    "weak_plays",
    "thrown_game",
    "unused_discards",
    "unspent_money",
    "unused_consumables",
    "outscored",
]


class _Result(Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class ScoringStep(_Result, frozen=True, kw_only=True):
    """One step of a hand's arithmetic, with the chips and mult after it."""

    source: str  # an item's key, or a name
    name: str  # what a player credits it to, such as `Foil (Joker)`
    change: str
    chips: Figure
    mult: Figure


class PlayReview(_Result, frozen=True, kw_only=True):
    """One played hand. What concerns the best selection is None where the play is not judged."""

    move: int
    ante: int
    blind: str
    needed: Figure  # what the blind still needed
    hands_left: int  # this one included
    discards_left: int
    cards: tuple[int, ...]  # places in the hand
    hand: str
    chips: Figure  # what it scored, luck and all
    steps: tuple[ScoringStep, ...]
    product: str = ""  # how the last step's chips and mult make `chips`, which is its last word
    judgement: Judgement
    mistake: bool = False
    expected_chips: Figure | None = None  # what it was worth, with chance at its expected value
    best_cards: tuple[int, ...] | None = None  # `cards` itself, if nothing was worth more
    best_hand: str | None = None
    best_chips: Figure | None = None  # likewise an expected value
    best_steps: tuple[ScoringStep, ...] = ()  # only for a mistake whose best selection leaves nothing to chance
    best_product: str = ""  # likewise
    chips_left: Figure = 0  # of a mistake: the lesser of `best_chips` and `needed`, less `expected_chips`
    chance: bool = False  # it had a say in the worth of either selection
    bounded: tuple[Bound, ...] = ()  # where the work was cut short


class IllegalMoves(_Result, frozen=True, kw_only=True):
    """The illegal moves that share one cause."""

    cause: str  # a key of `ILLEGAL_CAUSES`
    count: int
    move: int  # the first


class AnteMoney(_Result, frozen=True, kw_only=True):
    """One ante's money. The shop after a boss belongs to the next ante.

    `start + earned - sum(spent.values()) - lost == end`.
    """

    ante: int
    start: int
    earned: int
    spent: dict[Spending, int]
    lost: int  # to rent, bosses and the like
    end: int


class AntePace(_Result, frozen=True, kw_only=True):
    """One ante's best hand, beside the highest target that was played against in it."""

    ante: int
    blind: str
    target: Figure
    move: int
    hand: str
    chips: Figure  # what it scored
    behind: bool  # that was less than half of the target


class JokerTrade(_Result, frozen=True, kw_only=True):
    """A joker that was bought, picked or sold."""

    move: int
    ante: int
    action: Literal["bought", "picked", "sold"]  # picked from a pack
    key: str
    name: str
    dollars: int


class LeftUnused(_Result, frozen=True, kw_only=True):
    """What the player still had when the game ended."""

    money: int
    discards: int
    consumables: tuple[str, ...]  # their names
    joker_slots: int
    consumable_slots: int


class LossCause(_Result, frozen=True, kw_only=True):
    """One reason why a game was lost."""

    code: LossCode
    move: int | None  # one that shows it; None for `outscored`, and in a game without moves
    message: str


class ReviewSummary(_Result, frozen=True, kw_only=True):
    """A game's figures, which can be added up over an entry's games."""

    lost: bool  # lost or stuck
    plays: int
    judged: int
    mistakes: int
    missed_finishes: int  # a thrown game included
    thrown: bool
    bounded: int  # plays
    hands: dict[str, int]  # plays by poker hand, the most played first
    illegal: tuple[IllegalMoves, ...]  # the commonest first
    spent: dict[Spending, int]
    unused: LeftUnused
    causes: tuple[LossCause, ...]  # of a loss, the leading one first; none for any other game
    bought_nothing: bool  # though it left a shop
    fell_behind: int | None  # in a game lost to a blind, the ante from which it stayed behind
    facts: tuple[str, ...]  # sentences beside the causes of such a loss, which blame nothing


class Review(_Result, frozen=True, kw_only=True):
    """The review of one game: its plays, money and jokers, and why it was lost."""

    version: int
    outcome: Outcome
    accuracy: float | None  # the share of judged plays that were no mistake
    leading_cause: LossCode | None
    summary: ReviewSummary
    plays: tuple[PlayReview, ...]
    pace: tuple[AntePace, ...]
    money: tuple[AnteMoney, ...]
    jokers: tuple[JokerTrade, ...]


class NotReviewed(_Result, frozen=True, kw_only=True):
    """Why a game has no review."""

    version: int
    reason: Literal["refused", "not_replayed"]
    message: str


def figure(amount: float, digits: int = 2) -> Figure:
    """Round half up. Beyond what JavaScript holds exactly, a whole number stays a float."""
    amount = rounded(amount, digits) if amount % 1 else amount
    return int(amount) if abs(amount) < 2**53 and amount == int(amount) else amount


CAVEAT = "A review is a diagnosis and never enters a rank: the best play now is not always the best for the run."

CHIPS_LEFT = (
    "A mistake leaves on the table what the better play was worth, capped at what the blind still needed, less what "
    "its own play was worth. Where chance has a say, a play is worth its expected value, whatever it scored."
)

JUDGEMENTS: dict[Judgement, str] = {
    "beat_blind": "beat the blind",
    "best": "the best play",
    "enough": "enough for the blind, but for bad luck",
    "weaker": "left chips on the table",
    "missed_finish": "missed a finish",
    "thrown_game": "threw the game",
    "not_judged": "not judged, since cards were face down",
}

BOUNDS: dict[Bound, str] = {
    "selections": "only the most promising selections were scored",
    "chance": "expected values come from a sample of the outcomes",
}

LOSS_CAUSES: dict[LossCode, str] = {
    "abandoned": "abandoned the game",
    "stuck": "got stuck on illegal or idle moves",
    "weak_plays": "played weaker hands than it held",
    "thrown_game": "held a winning hand and played another",
    "unused_discards": "left discards unused",
    "unspent_money": "passed over a joker that it needed",
    "unused_consumables": "left consumables unused",
    "outscored": "was outscored",
}

ILLEGAL_CAUSES = {
    "no_move": "no move in the answer",
    "unknown_tool": "an action that does not exist",
    "bad_arguments": "malformed arguments",
    "wrong_phase": "an action of another phase",
    "bad_index": "a card that is not there",
    "bad_selection": "a wrong choice of cards",
    "no_discards": "no discards left",
    "no_money": "not enough money",
    "no_room": "no free slot",
    "not_allowed": "against another rule",
    "timed_out": "timed out, but took effect",
    "other": "refused for another reason",
}
