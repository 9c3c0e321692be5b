"""Judges one play, by what its player could know, against the best selection from the same hand in the same order."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, combinations
from typing import NamedTuple

from msgspec.structs import replace

from shared_scoring.catalog.cards import HANDS, MAX_SELECTED, SUITS
from shared_scoring.game.poker import HandMade, PlayedHand, identify
from shared_scoring.game.position import Position
from shared_scoring.review.results import MISTAKES, Bound, Judgement, PlayReview, ScoringStep, figure
from shared_scoring.review.trials import Trials, Worth, held_cards_matter, size_matters
from shared_scoring.text.formatting import product

_LARGEST_HAND = 16  # of which every selection is looked at: 6,884 of them
_MOST_SCORINGS = 20_000  # for one play
_POOL = 9  # cards of a larger hand that are combined in every way
_SAMPLING_MARGIN = 0.05  # by which a sampled worth must beat another
_ROUNDING_MARGIN = 1e-9

Places = tuple[int, ...]

# Once a game has taken so many scorings, each further play gets only a few.
GAME_SCORINGS = 400_000
_FEW_SCORINGS = 300


class BestPlay(NamedTuple):
    """The worth of the selection played, beside the best one found."""

    played: Worth
    best: Worth
    best_places: Places  # those played, unless others are worth more
    bounded: tuple[Bound, ...]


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
    """Compare a selection with the best one, before it is played."""
    counters, blind = run.round, run.blinds[run.stage].name
    choice = Weighed(places, run.ante, blind, run.target - counters.chips, counters.hands_left, counters.discards_left)
    if any(item.face_down for item in (*run.hand, *run.jokers)):
        return choice
    trials = Trials(run)
    comparison = compare(run, trials, places, _MOST_SCORINGS if scorings_so_far < GAME_SCORINGS else _FEW_SCORINGS)
    best_hand = trials.explain(comparison.best_places)
    return choice._replace(comparison=comparison, best_hand=best_hand, scorings=trials.scorings)


def review_play(move: int, choice: Weighed, play: PlayedHand, *, game_over: bool) -> PlayReview:
    """Judge a play, now that its real score is known."""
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
        product=_product(play),
        judgement="not_judged",
    )
    if not comparison or not best_hand:
        return facts
    own, best = comparison.played, comparison.best
    judgement = _judgement(comparison, choice.needed, play.total, game_over and choice.hands_left == 1)
    mistake = judgement in MISTAKES
    expected_chips, best_chips = figure(own.chips), figure(best.chips)  # rounded first, so that the figures add up
    one_sum = mistake and not best.chance
    return replace(
        facts,
        judgement=judgement,
        mistake=mistake,
        expected_chips=expected_chips,
        best_cards=comparison.best_places,
        best_hand=best_hand.name,
        best_chips=best_chips,
        best_steps=_steps(best_hand) if one_sum else (),
        best_product=_product(best_hand) if one_sum else "",
        chips_left=figure(min(best_chips, facts.needed) - expected_chips) if mistake else 0,
        chance=own.chance or best.chance,
        bounded=comparison.bounded,
    )


def _judgement(comparison: BestPlay, needed: float, scored: float, last: bool) -> Judgement:
    """Name how good a play was. The seed's roll can excuse it, by beating the blind, but never counts against it."""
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
        ScoringStep(
            source=term.source, name=term.name, change=term.change, chips=figure(term.chips), mult=figure(term.mult, 6)
        )
        for term in play.terms or ()
    )


def _product(play: PlayedHand) -> str:
    return product(play.chips, play.mult, play.total)


def compare(run: Position, trials: Trials, played: Places, most_scorings: int = _MOST_SCORINGS) -> BestPlay:
    """Find the selection that is worth most. The most promising are scored first, in case the work runs out."""
    huge = len(run.hand) > _LARGEST_HAND
    rough: dict[Places, Worth] = {}
    candidates = _distinct(run, _likely_selections(run) if huge else _selections(range(len(run.hand))))
    for places in candidates:
        rough[places] = trials.worth(places, rough=True)
        if trials.scorings >= most_scorings:
            break
    own = best = trials.worth(played)
    best_places = played
    for places, worth in _finalists(trials, rough):
        margin = _SAMPLING_MARGIN if own.sampled or worth.sampled else _ROUNDING_MARGIN
        if worth.chips > max(best.chips, own.chips * (1 + margin)):
            best, best_places = worth, places
    bounds: dict[Bound, bool] = {
        "selections": huge or len(rough) < len(candidates),
        "chance": any(worth.sampled for worth in (own, best, *rough.values())),
    }
    return BestPlay(own, best, best_places, tuple(bound for bound, met in bounds.items() if met))


def _finalists(trials: Trials, rough: dict[Places, Worth]) -> Iterator[tuple[Places, Worth]]:
    """Yield the selections that may be best, with their true worth.

    A rough worth is within a chip of the true one. Of those that are equal, the first stands for all.
    """
    top, met = max(worth.chips for worth in rough.values()), set()
    for places, worth in rough.items():
        if worth.chips >= top - 2 and worth.chips not in met:
            met.add(worth.chips)
            yield places, trials.worth(places) if worth.chance else worth


def _selections(places: Iterable[int]) -> Iterator[Places]:
    """Yield every selection from these places, the smallest first."""
    row = sorted(places)
    return chain.from_iterable(combinations(row, size) for size in range(1, MAX_SELECTED + 1))


def _distinct(run: Position, selections: Iterable[Places]) -> list[Places]:
    """Return the selections that hold any forced card, the most promising first, and one of those that score alike.

    Cards that do not score count only by what the play contains, unless their number or holding them would count.
    """
    hand, jokers, forced = run.hand, run.working, _forced(run)
    counting = {place for place, card in enumerate(hand) if card.enhancement == "STEEL"}
    counting = set(range(len(hand))) if held_cards_matter(run) else counting
    card_at, sized, old_rule = hand.__getitem__, size_matters(run), lambda rule: run.version == 1
    kinds: dict[tuple[object, ...], tuple[Places, HandMade]] = {}
    for places in selections:
        if forced is None or forced in places:
            made = identify([*map(card_at, places)], jokers, old_rule)
            spent = tuple(filter(counting.__contains__, places)) if counting else ()
            kind = (sized and len(places), spent, *made.contains, *made.scoring)
            if kind not in kinds:
                kinds[kind] = places, made
    return [places for places, made in sorted(kinds.values(), key=lambda it: -_promise(run, it[1]))]


def _forced(run: Position) -> int | None:
    card = run.round.forced_card
    return run.hand.index(card) if card and card in run.hand else None


def _promise(run: Position, made: HandMade) -> int:
    chips, mult = HANDS[made.name].at_level(run.levels[made.name])
    return (chips + sum([card.chips for card in made.scoring if not card.debuffed])) * mult


def _likely_selections(run: Position) -> Iterator[Places]:
    """Yield, for a huge hand, each card alone and all selections from a few pools of cards that go together."""
    hand, smeared, forced = run.hand, "j_smeared" in run.working, _forced(run)
    marks = [bool(card.enhancement) + bool(card.edition) + bool(card.seal) for card in hand]
    finest = sorted(range(len(hand)), key=lambda place: (hand[place].debuffed, -marks[place], -hand[place].chips))
    pools = [finest[:_POOL], *([place] for place in finest)]
    for group in (finest, *([place for place in finest if hand[place].shows_suit(suit, smeared)] for suit in SUITS)):
        copies = Counter(hand[place].value for place in group)
        pools.append(sorted(group, key=lambda place: (-copies[hand[place].value], -hand[place].value))[:_POOL])
        by_value = {hand[place].value: place for place in reversed(group)}
        ladder = [by_value[value] for value in sorted(by_value) if value]
        ladder = ladder[-1:] + ladder  # an ace is low too
        pools += (ladder[low : low + MAX_SELECTED] for low in range(len(ladder)))
    return chain.from_iterable(_selections({*pool} if forced is None else {*pool, forced}) for pool in pools)
