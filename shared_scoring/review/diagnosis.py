"""How an entry loses, added up from its games' reviews: a few sentences and charts, each with a move to show it.

The model's page and `runner review` both show this.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median_low
from typing import NamedTuple, TypeVar

from msgspec import Struct

from shared_scoring.review.results import ILLEGAL_CAUSES, LOSS_CAUSES, LossCode, Review
from shared_scoring.text.formatting import counted, move_name, percentage

_CAUSES_IN_WORDS = 2

Key = TypeVar("Key", bound=str)


class ReviewedGame(Struct, frozen=True, array_like=True):
    """What a diagnosis needs of a review: counts, and moves that show them. A board stores it beside the review.

    A change to it needs a new `REVIEW_VERSION`.
    """

    causes: list[tuple[LossCode, int | None]]  # of a loss, each with its move, the leading one first
    judged: int
    mistakes: int
    worst_mistake: int | None
    missed_finishes: int
    missed_finish: int | None
    hands: dict[str, tuple[int, int]]  # the count and a move
    illegal: dict[str, tuple[int, int]]  # likewise
    fell_behind: int | None = None  # the ante
    bought_nothing: bool = False


def summary_of(review: Review) -> ReviewedGame:
    """Reduce a review to what is added up across an entry's games."""
    summary, plays = review.summary, review.plays
    mistakes = (play for play in plays if play.mistake)
    worst = max(mistakes, key=lambda play: play.chips_left / max(play.needed, 1), default=None)
    missed = [play.move for play in plays if play.judgement in ("missed_finish", "thrown_game")]
    last_of = {play.hand: play.move for play in plays}
    return ReviewedGame(
        causes=[(cause.code, cause.move) for cause in summary.causes],
        judged=summary.judged,
        mistakes=summary.mistakes,
        worst_mistake=worst.move if worst else None,
        missed_finishes=summary.missed_finishes,
        missed_finish=missed[-1] if missed else None,
        hands={hand: (count, last_of[hand]) for hand, count in summary.hands.items()},
        illegal={each.cause: (each.count, each.move) for each in summary.illegal},
        fell_behind=summary.fell_behind,
        bought_nothing=summary.bought_nothing,
    )


Reviewed = Sequence[tuple[str, ReviewedGame]]  # by run id, the latest first


class ShownAt(NamedTuple):
    """A move that shows something. Without one, it is the whole game that shows it."""

    run_id: str
    move: int | None

    @property
    def name(self) -> str:
        return "the game" if self.move is None else move_name(self.move)


class DiagnosisSentence(NamedTuple):
    """One finding, with a move that shows it."""

    text: str
    shown_at: ShownAt | None = None


class LinkedBar(NamedTuple):
    """One line of a bar chart, with a move that shows it."""

    label: str
    number: int
    percent: float
    shown_at: ShownAt | None
    note: str = ""


class Diagnosis(NamedTuple):
    """What an entry's reviews add up to."""

    games: int  # those that it rests on
    waiting: int
    without_review: int
    losses: int
    sentences: list[DiagnosisSentence]
    causes: dict[LossCode, LinkedBar]  # every cause, the one that most often leads first
    causes_seen: set[LossCode]
    hands: list[LinkedBar]
    illegal: list[LinkedBar]


def diagnose(games: Reviewed, waiting: int = 0, without_review: int = 0) -> Diagnosis:
    """Add up reviews into sentences and charts."""
    lost = [(run, game) for run, game in games if game.causes]
    leading, led_at = _tally((code, 1, ShownAt(run, move)) for run, game in lost for code, move in game.causes[:1])
    seen, seen_at = _tally((code, 1, ShownAt(run, move)) for run, game in lost for code, move in game.causes)
    causes = {
        code: LinkedBar(
            LOSS_CAUSES[code].capitalize(),
            leading[code],
            _percent(leading[code], len(lost)),
            led_at.get(code) or seen_at.get(code),
            f"A lesser cause in {counted(seen[code] - leading[code], 'game')}" if seen[code] > leading[code] else "",
        )
        for code in sorted(LOSS_CAUSES, key=lambda code: (-leading[code], -seen[code]))
    }
    hands = _bars(((run, game.hands) for run, game in games), {})
    illegal = _bars(((run, game.illegal) for run, game in games), ILLEGAL_CAUSES)
    findings = (*_of_losses(causes, len(lost)), *_of_pace(games), *_of_plays(games), *_of_illegal_moves(illegal))
    sentences = list(findings) if games else []
    return Diagnosis(len(games), waiting, without_review, len(lost), sentences, causes, set(seen), hands, illegal)


def causes_to_chart(*sides: Diagnosis) -> list[LossCode]:
    """List the causes that any side shows, so that every side's chart has the same rows."""
    seen = [code for code in sides[0].causes if any(code in side.causes_seen for side in sides)]
    return sorted(seen, key=lambda code: -sum(side.causes[code].percent for side in sides))


def _of_losses(causes: Mapping[LossCode, LinkedBar], losses: int) -> Iterator[DiagnosisSentence]:
    if not losses:
        yield DiagnosisSentence("It lost none of these games.")
    for place, (code, bar) in enumerate(list(causes.items())[:_CAUSES_IN_WORDS]):
        if bar.number:
            share = f"{bar.number:,} more" if place else f"{bar.number:,} of {counted(losses, 'lost game')}"
            lead = "" if place or code == "outscored" else "the leading cause was that "
            yield DiagnosisSentence(f"In {share}, {lead}it {LOSS_CAUSES[code]}.", bar.shown_at)


def _of_pace(games: Reviewed) -> Iterator[DiagnosisSentence]:
    if behind := [(game.fell_behind, run) for run, game in games if game.fell_behind is not None]:
        usual = median_low(ante for ante, _ in behind)
        yield DiagnosisSentence(
            f"In {counted(len(behind), 'lost game')} its best hand fell below half of the target for good, "
            f"at the median in ante {usual}.",
            next(ShownAt(run, None) for ante, run in behind if ante == usual),
        )
    if idle := [run for run, game in games if game.bought_nothing]:
        yield DiagnosisSentence(
            f"In {counted(len(idle), 'game')} it bought nothing in any shop.", ShownAt(idle[0], None)
        )


def _of_plays(games: Reviewed) -> Iterator[DiagnosisSentence]:
    judged, mistakes = sum(game.judged for _, game in games), sum(game.mistakes for _, game in games)
    if judged:
        worst = next((ShownAt(run, game.worst_mistake) for run, game in games if game.mistakes), None)
        left = f"{mistakes:,}" if mistakes else "none"
        yield DiagnosisSentence(
            f"Its accuracy is {percentage(judged - mistakes, judged)}: {left} of {counted(judged, 'judged play')} "
            "left chips on the table that the blind still needed.",
            worst,
        )
    if missed := sum(game.missed_finishes for _, game in games):
        yield DiagnosisSentence(
            f"In {counted(missed, 'play')}, other cards from the same hand would have beaten the blind.",
            next(ShownAt(run, game.missed_finish) for run, game in games if game.missed_finishes),
        )


def _of_illegal_moves(bars: Sequence[LinkedBar]) -> Iterator[DiagnosisSentence]:
    if bars:
        moves, cause = counted(sum(bar.number for bar in bars), "illegal move"), bars[0].label.lower()
        yield DiagnosisSentence(f"It made {moves}. The commonest cause: {cause}.", bars[0].shown_at)


def _bars(games: Iterable[tuple[str, Mapping[str, tuple[int, int]]]], words: Mapping[str, str]) -> list[LinkedBar]:
    counts, shown_at = _tally(
        (key, count, ShownAt(run, move)) for run, its in games for key, (count, move) in its.items()
    )
    return [
        LinkedBar(
            words[key].capitalize() if key in words else key, count, _percent(count, counts.total()), shown_at[key]
        )
        for key, count in counts.most_common()
    ]


def _tally(sightings: Iterable[tuple[Key, int, ShownAt]]) -> tuple[Counter[Key], dict[Key, ShownAt]]:
    counts: Counter[Key] = Counter()
    first: dict[Key, ShownAt] = {}
    for key, count, shown_at in sightings:
        counts[key] += count
        first.setdefault(key, shown_at)
    return counts, first


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0
