"""Jokers that wear out or die."""

from shared_scoring.game import inventory
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.joker import Joker, own
from shared_scoring.game.poker import PlayedHand
from shared_scoring.game.position import Position


class IceCream(Joker, key="j_ice_cream"):
    text = "+{j.chips} chips, and 5 fewer after each hand"
    chips = 100

    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_chips(self, self.chips)

    @own
    def after(self, run: Position, play: PlayedHand) -> None:
        self.chips -= 5
        if self.chips <= 0:
            inventory.remove_joker(run, self)


class Seltzer(Joker, key="j_selzer"):
    text = "Every scoring card scores once more; lasts {j.uses} more hands"
    uses = 10

    def retriggers(self, run: Position, play: PlayedHand, card: PlayingCard) -> int:
        return 1

    @own
    def after(self, run: Position, play: PlayedHand) -> None:
        self.uses -= 1
        if self.uses <= 0:
            inventory.remove_joker(run, self)


class Ramen(Joker, key="j_ramen"):
    text = "x{j.factor:g} mult, and 0.01 less for each card you discard"
    factor = 2.0

    def main(self, run: Position, play: PlayedHand) -> None:
        play.times(self, self.factor)

    @own
    def on_discard(self, run: Position, card: PlayingCard, cards: list[PlayingCard]) -> None:
        self.factor -= 0.01
        if self.factor <= 1:
            inventory.remove_joker(run, self)


class Popcorn(Joker, key="j_popcorn"):
    text = "+{j.mult} mult, and 4 less after each round"
    mult = 20

    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_mult(self, self.mult)

    @own
    def on_round_end(self, run: Position) -> None:
        self.mult -= 4
        self.doomed = self.mult <= 0


class TurtleBean(Joker, key="j_turtle_bean"):
    text = "Hold {j.hand_size} more cards, and 1 fewer after each round"
    hand_size = 5

    def on_round_end(self, run: Position) -> None:
        self.hand_size -= 1
        self.doomed = self.hand_size <= 0


class GrosMichel(Joker, key="j_gros_michel"):
    text = "+15 mult; {run.luck} in 6 to die out after each round"

    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_mult(self, 15)

    @own
    def on_round_end(self, run: Position) -> None:
        if run.chance("gros_michel", 6):
            self.doomed = run.gros_michel_extinct = True


class Cavendish(Joker, key="j_cavendish"):
    text = "x3 mult; {run.luck} in 1000 to die after each round"

    def main(self, run: Position, play: PlayedHand) -> None:
        play.times(self, 3)

    @own
    def on_round_end(self, run: Position) -> None:
        self.doomed = run.chance("cavendish", 1000)


class MrBones(Joker, key="j_mr_bones"):
    text = "Dies in your place if you lose a round with at least a quarter of its target"

    def on_round_end(self, run: Position) -> None:
        if not run.round.saved and 0.25 <= run.round.chips / run.target < 1:
            self.doomed = run.round.saved = True
