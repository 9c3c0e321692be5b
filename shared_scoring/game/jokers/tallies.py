"""Jokers whose effect is counted afresh from the run each time."""

from collections.abc import Container
from typing import ClassVar

from shared_scoring.catalog.cards import ENHANCEMENTS
from shared_scoring.game.joker import Joker, own
from shared_scoring.game.poker import PlayedHand
from shared_scoring.game.position import Position


class _Tally(Joker):
    shown: ClassVar[str] = "+{:g}"

    def value(self, run: Position) -> float:
        raise NotImplementedError

    def describe(self, run: Position) -> str:
        return f"{self.text} (now {self.shown.format(self.value(run))})"


class _Chips(_Tally):
    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_chips(self, self.value(run))


class _Mult(_Tally):
    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_mult(self, self.value(run))


class _Factor(_Tally):
    shown = "x{:g}"

    def main(self, run: Position, play: PlayedHand) -> None:
        play.times(self, self.value(run))


class Banner(_Chips, key="j_banner"):
    text = "+30 chips for each discard you have left"

    def value(self, run: Position) -> float:
        return 30 * run.round.discards_left


class Blue(_Chips, key="j_blue_joker"):
    text = "+2 chips for each card still in the draw pile"

    def value(self, run: Position) -> float:
        return 2 * len(run.pile)


class Abstract(_Mult, key="j_abstract"):
    text = "+3 mult for each joker you hold"

    def value(self, run: Position) -> float:
        return 3 * len(run.jokers)


class Erosion(_Mult, key="j_erosion"):
    text = "+4 mult for each card that your deck is short of its starting size"

    def value(self, run: Position) -> float:
        return 4 * max(0, run.starting_size - len(run.cards))


class FortuneTeller(_Mult, key="j_fortune_teller"):
    text = "+1 mult for each Tarot you have used"

    def value(self, run: Position) -> float:
        return run.tarots_used


class Swashbuckler(_Mult, key="j_swashbuckler"):
    text = "+1 mult for each dollar that your other jokers would sell for"

    def value(self, run: Position) -> float:
        return sum(run.sell_value(joker) for joker in run.jokers if joker is not self)


class Stencil(_Factor, key="j_stencil"):
    text = "Multiplies mult by the number of joker slots that are empty or hold a Stencil"

    def value(self, run: Position) -> float:
        return run.joker_slots - sum(joker.key != self.key for joker in run.jokers)


class Throwback(_Factor, key="j_throwback"):
    text = "Multiplies mult by 1, plus 0.25 for each blind you have skipped"

    def value(self, run: Position) -> float:
        return 1 + run.skips * 0.25


class Bull(Joker, key="j_bull"):
    def describe(self, run: Position) -> str:
        return f"+2 chips for each dollar you hold (now +{self.chips(run.money)})"

    def chips(self, dollars: int) -> int:
        return 2 * max(0, dollars)

    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_chips(self, self.chips(run.money + play.earned))


class Bootstraps(Joker, key="j_bootstraps"):
    def describe(self, run: Position) -> str:
        return f"+2 mult for each full $5 you hold (now +{self.mult(run.money)})"

    def mult(self, dollars: int) -> int:
        return 2 * (max(0, dollars) // 5)

    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_mult(self, self.mult(run.money + play.earned))


class _DeckTally(Joker):
    """Counts enhanced cards in the full deck, as they were before the hand changed any."""

    counts: ClassVar[Container[str | None]]
    cards = 0

    def count(self, run: Position) -> int:
        return sum(card.enhancement in self.counts for card in run.cards)

    def describe(self, run: Position) -> str:
        return f"{self.text} (you have {self.count(run)})"

    @own
    def on_press(self, run: Position) -> None:
        self.cards = self.count(run)


class Steel(_DeckTally, key="j_steel_joker"):
    text = "Multiplies mult by 1, plus 0.2 for each Steel card you own"
    counts = ("STEEL",)

    def main(self, run: Position, play: PlayedHand) -> None:
        play.times(self, 1 + 0.2 * self.cards)


class Stone(_DeckTally, key="j_stone"):
    text = "+25 chips for each Stone card you own"
    counts = ("STONE",)

    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_chips(self, 25 * self.cards)


class DriversLicense(_DeckTally, key="j_drivers_license"):
    text = "x3 mult if you own 16 or more enhanced cards"
    counts = ENHANCEMENTS

    def main(self, run: Position, play: PlayedHand) -> None:
        if self.cards >= 16:
            play.times(self, 3)
