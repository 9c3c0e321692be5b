"""Jokers that act on each scoring card or on the cards left in hand, or make them trigger again."""

from shared_scoring.catalog.cards import RANK_CHIPS, RANK_NAMES, SUIT_NAMES
from shared_scoring.game import deck
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.joker import Joker
from shared_scoring.game.poker import PlayedHand
from shared_scoring.game.position import Position


class _SuitMult(Joker):
    suit: str

    def describe(self, run: Position) -> str:
        return f"+3 mult for each scoring card of {SUIT_NAMES[self.suit]}"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if run.is_suit(card, self.suit):
            play.add_mult(self, 3)


class Greedy(_SuitMult, key="j_greedy_joker"):
    suit = "D"


class Lusty(_SuitMult, key="j_lusty_joker"):
    suit = "H"


class Wrathful(_SuitMult, key="j_wrathful_joker"):
    suit = "S"


class Gluttonous(_SuitMult, key="j_gluttenous_joker"):
    suit = "C"


class Arrowhead(Joker, key="j_arrowhead"):
    text = "+50 chips for each scoring Spade"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if run.is_suit(card, "S"):
            play.add_chips(self, 50)


class OnyxAgate(Joker, key="j_onyx_agate"):
    text = "+7 mult for each scoring Club"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if run.is_suit(card, "C"):
            play.add_mult(self, 7)


class Bloodstone(Joker, key="j_bloodstone"):
    text = "Each scoring Heart: {run.luck} in 2 for x1.5 mult"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if run.is_suit(card, "H") and run.chance("bloodstone", 2):
            play.times(self, 1.5)


class Ancient(Joker, key="j_ancient"):
    def describe(self, run: Position) -> str:
        return f"x1.5 mult for each scoring card of {SUIT_NAMES[run.wanted.ancient_suit]}; another suit each round"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if run.is_suit(card, run.wanted.ancient_suit):
            play.times(self, 1.5)


class Idol(Joker, key="j_idol"):
    def describe(self, run: Position) -> str:
        card = f"{RANK_NAMES[run.wanted.idol_rank]} of {SUIT_NAMES[run.wanted.idol_suit]}"
        return f"x2 mult for each scoring {card}; another card each round"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if card.rank == run.wanted.idol_rank and run.is_suit(card, run.wanted.idol_suit):
            play.times(self, 2)


class _RankBonus(Joker):
    ranks: tuple[str, ...]
    chips = 0
    mult = 0

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if card.rank in self.ranks:
            play.add_chips(self, self.chips)
            play.add_mult(self, self.mult)


class Fibonacci(_RankBonus, key="j_fibonacci"):
    text = "+{j.mult} mult for each scoring Ace, 2, 3, 5 or 8"
    ranks, mult = tuple("A2358"), 8


class EvenSteven(_RankBonus, key="j_even_steven"):
    text = "+{j.mult} mult for each scoring 2, 4, 6, 8 or 10"
    ranks, mult = tuple("2468T"), 4


class OddTodd(_RankBonus, key="j_odd_todd"):
    text = "+{j.chips} chips for each scoring Ace, 3, 5, 7 or 9"
    ranks, chips = tuple("A3579"), 31


class Scholar(_RankBonus, key="j_scholar"):
    text = "+{j.chips} chips and +{j.mult} mult for each scoring Ace"
    ranks, chips, mult = ("A",), 20, 4


class WalkieTalkie(_RankBonus, key="j_walkie_talkie"):
    text = "+{j.chips} chips and +{j.mult} mult for each scoring 10 or 4"
    ranks, chips, mult = ("T", "4"), 10, 4


class Triboulet(Joker, key="j_triboulet"):
    text = "x2 mult for each scoring King or Queen"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if card.rank in ("K", "Q"):
            play.times(self, 2)


class ScaryFace(Joker, key="j_scary_face"):
    text = "+30 chips for each scoring face card"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if run.is_face(card):
            play.add_chips(self, 30)


class Smiley(Joker, key="j_smiley"):
    text = "+5 mult for each scoring face card"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if run.is_face(card):
            play.add_mult(self, 5)


class Photograph(Joker, key="j_photograph"):
    text = "x2 mult each time the leftmost scoring face card scores"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if card is next(filter(run.is_face, play.scoring), None):
            play.times(self, 2)


class Hiker(Joker, key="j_hiker"):
    text = "Each time a card scores, it is worth 5 more chips from then on"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        card.extra_chips += 5


class MidasMask(Joker, key="j_midas_mask"):
    text = "Scoring face cards turn into Gold cards"

    def before(self, run: Position, play: PlayedHand) -> None:
        for card in list(filter(run.is_face, play.scoring)):
            deck.enhance(run, card, "GOLD")


class Dusk(Joker, key="j_dusk"):
    text = "In a round's last hand, every scoring card scores once more"

    def retriggers(self, run: Position, play: PlayedHand, card: PlayingCard) -> int:
        return run.round.hands_left == 0


class Hack(Joker, key="j_hack"):
    text = "Each scoring 2, 3, 4 or 5 scores once more"

    def retriggers(self, run: Position, play: PlayedHand, card: PlayingCard) -> int:
        return card.rank in ("2", "3", "4", "5")


class SockAndBuskin(Joker, key="j_sock_and_buskin"):
    text = "Each scoring face card scores once more"

    def retriggers(self, run: Position, play: PlayedHand, card: PlayingCard) -> int:
        return run.is_face(card)


class HangingChad(Joker, key="j_hanging_chad"):
    text = "The leftmost scoring card scores twice more"

    def retriggers(self, run: Position, play: PlayedHand, card: PlayingCard) -> int:
        return 2 if card is play.scoring[0] else 0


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
