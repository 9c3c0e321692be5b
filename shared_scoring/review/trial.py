"""Scoring a selection with the engine's own rules, and leaving the game as it was."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from shared_scoring.catalog.blinds import MOST_CHIPS
from shared_scoring.game.bosses import Hook, Psychic, Tooth
from shared_scoring.game.play import PlayedHand
from shared_scoring.game.position import Position
from shared_scoring.game.scoring import score_hand
from shared_scoring.review.chance import MISPRINT_VALUES, SAMPLES, Odds

MOST_OUTCOMES = 256  # of one selection; beyond it they are sampled

_AFTER_THE_TOTAL = ("destroys", "after")
_COUNTING_MONEY = frozenset({"j_bull", "j_bootstraps"})
_COUNTING_CARDS = frozenset({"j_half", "j_square", "j_dna"})
_CHANGING_CARDS = frozenset({"j_hiker", "j_midas_mask", "j_vampire"})


class Worth(NamedTuple):
    chips: float  # expected
    chance: bool
    sampled: bool = False


class _Imagined(Position):
    """A position in which chance is `Odds`, and nothing is made that a player could not foresee."""

    rng: Odds

    def chance(self, stream: str, odds: int) -> bool:
        return self.rng.wait_for(stream, self.luck / odds)

    @property
    def consumable_room(self) -> int:
        return 0


def held_cards_matter(run: Position) -> bool:
    """Whether a joker looks at the cards that a play leaves in hand, or at those that The Hook takes from them."""
    hooked = isinstance(run.boss, Hook) and run.acting("on_discard")
    return bool(run.acting("on_held") or "j_blackboard" in run.working or hooked)


def size_matters(run: Position) -> bool:
    """Whether the number of cards played can change the chips, beyond the poker hand that they make."""
    return bool(run.working & _COUNTING_CARDS) or isinstance(run.boss, Hook | Psychic | Tooth)


def _streams_that_matter(run: Position) -> set[str]:
    matter = {"lucky_mult", "bloodstone", "space"}
    if run.working & _COUNTING_MONEY:
        matter |= {"lucky_money", "business", "parking"}
    if "j_lucky_cat" in run.working:
        matter.add("lucky_money")
    if held_cards_matter(run) or any(card.enhancement == "STEEL" for card in run.hand):
        matter.add("hook")
    return matter


class Trials:
    """Good until the game moves on. Selections are places in the hand, in rising order."""

    def __init__(self, run: Position) -> None:
        self.scorings = 0
        self._run, self._odds = run, Odds(_streams_that_matter(run))
        self._round = copy(run.round)
        self._round.hands_left -= 1
        self._imagined = _Imagined.__new__(_Imagined)
        vars(self._imagined).update(
            vars(run),
            rng=self._odds,
            round=self._round,
            switches_met=set(),
            in_use=set(run.in_use),
            acting_by_hook={hook: [] for hook in _AFTER_THE_TOTAL},
            before_late_effect=lambda: None,
        )
        self._start = dict(vars(self._imagined))
        changing = [*run.jokers, *(run.hand if run.working & _CHANGING_CARDS else ())]
        self._saved = [(vars(item), dict(vars(item))) for item in changing]

    def score(self, places: Sequence[int], *, explain: bool = False) -> PlayedHand:
        """One scoring, along the path that chance is on."""
        run, imagined, counters = self._run, self._imagined, self._round
        self.scorings += 1
        imagined.hand = held = run.hand.copy()
        cards = [held[place] for place in places]
        for place in reversed(places):
            del held[place]
        imagined.levels, imagined.plays, imagined.money = run.levels.copy(), run.plays.copy(), run.money
        imagined.cards, imagined.jokers = run.cards.copy(), run.jokers.copy()
        counters.plays, counters.chips = run.round.plays.copy(), 0.0
        play = score_hand(imagined, cards, explain=explain)
        if len(imagined.jokers) != len(run.jokers):  # The Hook can use up Ramen
            vars(imagined).update(self._start)
        for values, saved in self._saved:
            if values != saved:
                values.clear()
                values.update(saved)
        return play

    def explain(self, places: Sequence[int]) -> PlayedHand:
        self._odds.begin()
        return self.score(places, explain=True)

    def worth(self, places: Sequence[int], *, rough: bool = False) -> Worth:
        """A `rough` one takes Misprint at its two ends. Chips are linear in it, so only their rounding is lost."""
        odds, values = self._odds, range(MISPRINT_VALUES)
        odds.misprints = (values[0], values[-1]) if rough and self._run.deck.key != "PLASMA" else values
        odds.begin()
        first = self.score(places).total
        mean, chance = first * odds.weight, False
        for _ in range(MOST_OUTCOMES):
            if not odds.next_path():
                return Worth(min(mean, MOST_CHIPS) if chance else first, chance)
            total = self.score(places).total
            mean, chance = mean + total * odds.weight, chance or total != first
        mean, odds.misprints = 0.0, values
        for sample in range(SAMPLES):
            odds.begin(sample)
            mean += self.score(places).total / SAMPLES
        return Worth(min(mean, MOST_CHIPS), chance=True, sampled=True)
