"""Jokers that act on the cards left in hand."""

from shared_scoring.catalog.cards import RANK_CHIPS
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.joker import Joker
from shared_scoring.game.play import PlayedHand
from shared_scoring.game.position import Position


class Mime(Joker, key="j_mime"):
    text = "Whatever a card does while held, it does once more"

    def held_retriggers(self) -> int:
        return 1


class Baron(Joker, key="j_baron"):
    text = "x1.5 mult for each King left in hand"

    def on_held(self, run: Position, play: PlayedHand, card: PlayingCard) -> bool:
        if card.rank == "K":
            play.times(self, 1.5)
        return card.rank == "K"


class ShootTheMoon(Joker, key="j_shoot_the_moon"):
    text = "+13 mult for each Queen left in hand"

    def on_held(self, run: Position, play: PlayedHand, card: PlayingCard) -> bool:
        if card.rank == "Q":
            play.add_mult(self, 13)
        return card.rank == "Q"


class RaisedFist(Joker, key="j_raised_fist"):
    text = "+mult of twice the chips of the lowest rank left in hand"

    def on_held(self, run: Position, play: PlayedHand, card: PlayingCard) -> bool:
        ranked = [held for held in reversed(run.hand) if held.rank]
        lowest = bool(ranked) and card is min(ranked, key=lambda held: held.value)
        if lowest:
            play.add_mult(self, 2 * RANK_CHIPS[card.rank])
        return lowest


class ReservedParking(Joker, key="j_reserved_parking"):
    text = "Each face card left in hand: {run.luck} in 2 for $1"

    def on_held(self, run: Position, play: PlayedHand, card: PlayingCard) -> bool:
        paid = run.is_face(card) and run.chance("parking", 2)
        if paid:
            play.earn(self, 1)
        return paid


class Blackboard(Joker, key="j_blackboard"):
    text = "x3 mult if nothing but Spades and Clubs is left in hand"

    def main(self, run: Position, play: PlayedHand) -> None:
        smeared = "j_smeared" in run.working
        if all(any(card.shows_suit(suit, smeared, wild=not card.debuffed) for suit in "SC") for card in run.hand):
            play.times(self, 3)
