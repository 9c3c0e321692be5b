"""Judging one play, by what its player could know."""

from typing import NamedTuple

from msgspec.structs import replace

from shared_scoring.catalog.names import name_of
from shared_scoring.game.play import PlayedHand
from shared_scoring.game.position import Position
from shared_scoring.review.best import MOST_SCORINGS, BestPlay, Places, compare
from shared_scoring.review.results import MISTAKES, Judgement, PlayReview, ScoringStep, figure
from shared_scoring.review.trial import Trials

# Once a game has taken so many scorings, each further play gets only a few.
GAME_SCORINGS = 400_000
FEW_SCORINGS = 300


class Weighed(NamedTuple):
    """A selection as it stood before it was played."""

    places: Places
    ante: int
    blind: str
    needed: float
    hands_left: int
    discards_left: int
    comparison: BestPlay | None = None  # None if something was face down
    best_hand: PlayedHand | None = None
    scorings: int = 0  # the work that it took


def weigh(run: Position, places: Places, scorings_so_far: int = 0) -> Weighed:
    counters, blind = run.round, run.blinds[run.stage].name
    choice = Weighed(places, run.ante, blind, run.target - counters.chips, counters.hands_left, counters.discards_left)
    if any(item.face_down for item in (*run.hand, *run.jokers)):
        return choice
    trials = Trials(run)
    comparison = compare(run, trials, places, MOST_SCORINGS if scorings_so_far < GAME_SCORINGS else FEW_SCORINGS)
    best_hand = trials.explain(comparison.best_places)
    return choice._replace(comparison=comparison, best_hand=best_hand, scorings=trials.scorings)


def review_play(move: int, choice: Weighed, play: PlayedHand, *, game_over: bool) -> PlayReview:
    comparison, best_hand = choice.comparison, choice.best_hand
    facts = PlayReview(
        move=move,
        ante=choice.ante,
        blind=choice.blind,
        needed=figure(choice.needed),
        hands_left=choice.hands_left,
        discards_left=choice.discards_left,
        cards=choice.places,
        hand=play.name,
        chips=figure(play.total),
        steps=_steps(play),
        judgement="not_judged",
    )
    if not comparison or not best_hand:
        return facts
    own, best = comparison.played, comparison.best
    judgement = _judgement(comparison, choice.needed, play.total, game_over and choice.hands_left == 1)
    mistake = judgement in MISTAKES
    return replace(
        facts,
        judgement=judgement,
        mistake=mistake,
        expected_chips=figure(own.chips),
        best_cards=comparison.best_places,
        best_hand=best_hand.name,
        best_chips=figure(best.chips),
        best_steps=_steps(best_hand) if mistake and not best.chance else (),
        chips_left=figure(min(best.chips, choice.needed) - own.chips) if mistake else 0,
        chance=own.chance or best.chance,
        bounded=comparison.bounded,
    )


def _judgement(comparison: BestPlay, needed: float, scored: float, last: bool) -> Judgement:
    """The seed's own roll can excuse a play, by beating the blind, but never counts against it."""
    if scored >= needed:
        return "beat_blind"
    if comparison.best.chips <= comparison.played.chips:
        return "best"
    if comparison.played.chips >= needed:
        return "enough"
    if comparison.best.chips < needed:
        return "weaker"
    return "thrown_game" if last else "missed_finish"


def _steps(play: PlayedHand) -> tuple[ScoringStep, ...]:
    return tuple(
        ScoringStep(source=source, name=name_of(source), change=change, chips=figure(chips), mult=figure(mult))
        for source, change, chips, mult in play.terms or ()
    )
