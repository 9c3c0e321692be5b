"""Jokers that act once on a played hand, by what it is or when it comes."""

from shared_scoring.catalog.cards import SUITS
from shared_scoring.catalog.jokers import UNCOMMON
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.joker import Joker
from shared_scoring.game.poker import PlayedHand, identify
from shared_scoring.game.position import Position


class Plain(Joker, key="j_joker"):
    text = "+4 mult on every hand"

    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_mult(self, 4)


class Misprint(Joker, key="j_misprint"):
    text = "+0 to +23 mult, at random"

    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_mult(self, int(run.rng.roll("misprint") * 24))


class Stuntman(Joker, key="j_stuntman"):
    text = "+250 chips on every hand; hold 2 cards fewer"
    hand_size = -2

    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_chips(self, 250)


class _HandMult(Joker):
    text = "+{j.mult} mult on a play with {j.hand} in it"
    hand: str
    mult: int

    def main(self, run: Position, play: PlayedHand) -> None:
        if self.hand in play.contains:
            play.add_mult(self, self.mult)


class Jolly(_HandMult, key="j_jolly"):
    hand, mult = "Pair", 8


class Zany(_HandMult, key="j_zany"):
    hand, mult = "Three of a Kind", 12


class Mad(_HandMult, key="j_mad"):
    hand, mult = "Two Pair", 10


class Crazy(_HandMult, key="j_crazy"):
    hand, mult = "Straight", 12


class Droll(_HandMult, key="j_droll"):
    hand, mult = "Flush", 10


class _HandChips(Joker):
    text = "+{j.chips} chips on a play with {j.hand} in it"
    hand: str
    chips: int

    def main(self, run: Position, play: PlayedHand) -> None:
        if self.hand in play.contains:
            play.add_chips(self, self.chips)


class Sly(_HandChips, key="j_sly"):
    hand, chips = "Pair", 50


class Wily(_HandChips, key="j_wily"):
    hand, chips = "Three of a Kind", 100


class Clever(_HandChips, key="j_clever"):
    hand, chips = "Two Pair", 80


class Devious(_HandChips, key="j_devious"):
    hand, chips = "Straight", 100


class Crafty(_HandChips, key="j_crafty"):
    hand, chips = "Flush", 80


class _HandFactor(Joker):
    text = "x{j.factor} mult on a play with {j.hand} in it"
    hand: str
    factor: int

    def main(self, run: Position, play: PlayedHand) -> None:
        if self.hand in play.contains:
            play.times(self, self.factor)


class Duo(_HandFactor, key="j_duo"):
    hand, factor = "Pair", 2


class Trio(_HandFactor, key="j_trio"):
    hand, factor = "Three of a Kind", 3


class Family(_HandFactor, key="j_family"):
    hand, factor = "Four of a Kind", 4


class Order(_HandFactor, key="j_order"):
    hand, factor = "Straight", 3


class Tribe(_HandFactor, key="j_tribe"):
    hand, factor = "Flush", 2


class Half(Joker, key="j_half"):
    text = "+20 mult on a play of at most 3 cards"

    def main(self, run: Position, play: PlayedHand) -> None:
        if len(play.cards) <= 3:
            play.add_mult(self, 20)


class MysticSummit(Joker, key="j_mystic_summit"):
    text = "+15 mult once you are out of discards"

    def main(self, run: Position, play: PlayedHand) -> None:
        if run.round.discards_left == 0:
            play.add_mult(self, 15)


class Acrobat(Joker, key="j_acrobat"):
    text = "x3 mult in a round's last hand"

    def main(self, run: Position, play: PlayedHand) -> None:
        if run.round.hands_left == 0:
            play.times(self, 3)


class CardSharp(Joker, key="j_card_sharp"):
    text = "x3 mult on repeating a poker hand within a round"

    def main(self, run: Position, play: PlayedHand) -> None:
        if run.round.plays[play.name] > 1:
            play.times(self, 3)


class Supernova(Joker, key="j_supernova"):
    text = "+1 mult for each time this run that you have played the same poker hand"

    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_mult(self, run.plays[play.name])


class LoyaltyCard(Joker, key="j_loyalty_card"):
    def describe(self, run: Position) -> str:
        return f"x4 mult on every sixth hand (hands to play before the next: {self.hands_to_wait(run)})"

    def created(self, run: Position) -> None:
        self.hands_before = run.hands_played

    def hands_to_wait(self, run: Position) -> int:
        return 5 - (run.hands_played - self.hands_before) % 6

    def main(self, run: Position, play: PlayedHand) -> None:
        if not self.hands_to_wait(run):
            play.times(self, 4)


class FlowerPot(Joker, key="j_flower_pot"):
    text = "x3 mult if four scoring cards cover the four suits"

    def main(self, run: Position, play: PlayedHand) -> None:
        missing, smeared = list("HDSC"), "j_smeared" in run.working
        for card in sorted(play.scoring, key=lambda card: card.enhancement == "WILD"):
            counts = not (card.enhancement == "WILD" and card.debuffed)
            if counts and (suit := next((suit for suit in missing if card.shows_suit(suit, smeared)), None)):
                missing.remove(suit)
        if not missing:
            play.times(self, 3)


class SeeingDouble(Joker, key="j_seeing_double"):
    text = "x2 mult if a Club scores along with a card of another suit"

    def main(self, run: Position, play: PlayedHand) -> None:
        suited = [card for card in play.scoring if card.rank and not card.debuffed]
        if len(suited) == 1 and suited[0].enhancement == "WILD" and run.old_rule("lone_wild_is_one_suit"):
            return
        shown = [suit for suit in SUITS if any(run.is_suit(card, suit) for card in suited)]
        if "C" in shown and len(shown) > 1:
            play.times(self, 2)


class Baseball(Joker, key="j_baseball"):
    text = "x1.5 mult after each uncommon joker"

    def after_joker(self, play: PlayedHand, joker: Joker) -> None:
        if joker.kind.rarity == UNCOMMON:
            play.times(self, 1.5)


class Space(Joker, key="j_space"):
    text = "Each play: {run.luck} in 4 that its poker hand gains a level before it scores"

    def before(self, run: Position, play: PlayedHand) -> None:
        if run.chance("space", 4):
            run.levels[play.name] += 1


class Burnt(Joker, key="j_burnt"):
    text = "The poker hand that a round's first discard makes gains a level"

    def before_discard(self, run: Position, cards: list[PlayingCard]) -> None:
        if not run.round.discards_used:
            run.levels[identify(cards, run.working).name] += 1
