"""Jokers that store a value and build it up. A factor is kept as a running sum, since its rounding shows in scores."""

from shared_scoring.catalog.cards import SUIT_NAMES
from shared_scoring.game import deck
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.joker import Joker, own
from shared_scoring.game.poker import PlayedHand
from shared_scoring.game.position import Position


class _GrowingChips(Joker):
    chips = 0

    def describe(self, run: Position) -> str:
        return f"{self.text} (now +{self.chips})"

    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_chips(self, self.chips)


class _GrowingMult(Joker):
    mult = 0

    def describe(self, run: Position) -> str:
        return f"{self.text} (now +{self.mult})"

    def main(self, run: Position, play: PlayedHand) -> None:
        play.add_mult(self, self.mult)


class _GrowingFactor(Joker):
    factor = 1.0

    def describe(self, run: Position) -> str:
        return f"Multiplies mult by a factor that {self.text} (now x{self.factor:g})"

    def main(self, run: Position, play: PlayedHand) -> None:
        play.times(self, self.factor)


class Runner(_GrowingChips, key="j_runner"):
    text = "Builds up 15 chips for each play with a Straight in it"

    @own
    def before(self, run: Position, play: PlayedHand) -> None:
        if "Straight" in play.contains:
            self.chips += 15


class Square(_GrowingChips, key="j_square"):
    text = "Builds up 4 chips for each play of exactly 4 cards"

    @own
    def before(self, run: Position, play: PlayedHand) -> None:
        if len(play.cards) == 4:
            self.chips += 4


class Wee(_GrowingChips, key="j_wee"):
    text = "Builds up 8 chips each time a 2 scores"

    @own
    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if card.rank == "2":
            self.chips += 8


class Castle(_GrowingChips, key="j_castle"):
    text = "Builds up 3 chips for each card of this round's suit that you discard"

    def describe(self, run: Position) -> str:
        return f"{super().describe(run)}; the suit is {SUIT_NAMES[run.wanted.castle_suit]}"

    @own
    def on_discard(self, run: Position, card: PlayingCard, cards: list[PlayingCard]) -> None:
        if run.is_suit(card, run.wanted.castle_suit):
            self.chips += 3


class RideTheBus(_GrowingMult, key="j_ride_the_bus"):
    text = "Builds up 1 mult a hand, and loses it all when a face card scores"

    @own
    def before(self, run: Position, play: PlayedHand) -> None:
        self.mult = 0 if any(map(run.is_face, play.scoring)) else self.mult + 1


class Green(_GrowingMult, key="j_green_joker"):
    text = "Builds up 1 mult a hand, and loses 1 each time you discard"

    @own
    def before(self, run: Position, play: PlayedHand) -> None:
        self.mult += 1

    @own
    def on_discard(self, run: Position, card: PlayingCard, cards: list[PlayingCard]) -> None:
        if card is cards[-1]:
            self.mult = max(0, self.mult - 1)


class Trousers(_GrowingMult, key="j_trousers"):
    text = "Builds up 2 mult for each play with Two Pair in it"

    @own
    def before(self, run: Position, play: PlayedHand) -> None:
        if "Two Pair" in play.contains:
            self.mult += 2


class RedCard(_GrowingMult, key="j_red_card"):
    text = "Builds up 3 mult for each pack you skip"

    @own
    def on_pack_skipped(self) -> None:
        self.mult += 3


class Flash(_GrowingMult, key="j_flash"):
    text = "Builds up 2 mult for each shop reroll"

    @own
    def on_reroll(self) -> None:
        self.mult += 2


class Ceremonial(_GrowingMult, key="j_ceremonial"):
    text = "As a round starts, destroys the joker on its right and builds up twice its sell value in mult"

    @own
    def on_select(self, run: Position) -> None:
        for victim in run.jokers[run.jokers.index(self) + 1 :][:1]:
            if not victim.eternal and not victim.doomed:
                victim.doomed = True
                run.promised_jokers -= 1  # its slot can be promised to another at once
                self.mult += 2 * run.sell_value(victim)


class Madness(_GrowingFactor, key="j_madness"):
    text = "rises by 0.5 as each Small or Big Blind starts, when it also destroys another joker at random"

    @own
    def on_select(self, run: Position) -> None:
        if run.on_boss:
            return
        self.factor += 0.5
        if victims := [joker for joker in run.jokers if joker is not self and not joker.eternal and not joker.doomed]:
            run.rng.pick_card("madness", victims).doomed = True


class Constellation(_GrowingFactor, key="j_constellation"):
    text = "rises by 0.1 for each Planet you use"

    @own
    def on_planet_used(self) -> None:
        self.factor += 0.1


class Vampire(_GrowingFactor, key="j_vampire"):
    text = "rises by 0.1 for each enhancement that it strips from a scoring card"

    @own
    def before(self, run: Position, play: PlayedHand) -> None:
        bitten = [card for card in play.scoring if card.enhancement and not card.debuffed]
        for card in bitten:
            deck.enhance(run, card, None)
        self.factor += 0.1 * len(bitten)


class Hologram(_GrowingFactor, key="j_hologram"):
    text = "rises by 0.25 for each playing card you gain"

    @own
    def on_cards_added(self, count: int) -> None:
        self.factor += count * 0.25


class Obelisk(_GrowingFactor, key="j_obelisk"):
    text = "rises by 0.2 a hand, and resets when you play your most played poker hand"

    @own
    def before(self, run: Position, play: PlayedHand) -> None:
        rivalled = any(plays >= run.plays[play.name] for name, plays in run.plays.items() if name != play.name)
        self.factor = self.factor + 0.2 if rivalled else 1.0


class LuckyCat(_GrowingFactor, key="j_lucky_cat"):
    text = "rises by 0.25 each time a Lucky card pays off"

    @own
    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if play.lucky:
            self.factor += 0.25


class Campfire(_GrowingFactor, key="j_campfire"):
    text = "rises by 0.25 for each thing you sell, and resets after a boss"

    @own
    def on_other_sold(self) -> None:
        self.factor += 0.25

    @own
    def on_round_end(self, run: Position) -> None:
        if run.on_boss:
            self.factor = 1.0


class Glass(_GrowingFactor, key="j_glass"):
    text = "rises by 0.75 for each Glass card destroyed, except by a Spectral card"

    @own
    def on_cards_destroyed(self, run: Position, cards: list[PlayingCard], by_spectral: bool) -> None:
        if not by_spectral:
            self.factor += 0.75 * sum(card.enhancement == "GLASS" for card in cards)


class HitTheRoad(_GrowingFactor, key="j_hit_the_road"):
    text = "rises by 0.5 for each Jack you discard, and resets each round"

    @own
    def on_discard(self, run: Position, card: PlayingCard, cards: list[PlayingCard]) -> None:
        if card.rank == "J" and not card.debuffed:
            self.factor += 0.5

    @own
    def on_round_end(self, run: Position) -> None:
        self.factor = 1.0


class Caino(_GrowingFactor, key="j_caino"):
    text = "rises by 1 for each face card destroyed"

    @own
    def on_cards_destroyed(self, run: Position, cards: list[PlayingCard], by_spectral: bool) -> None:
        self.factor += sum(map(run.is_face, cards))


class Yorick(_GrowingFactor, key="j_yorick"):
    text = "rises by 1 for every 23 cards you discard"
    discarded = 0

    def describe(self, run: Position) -> str:
        return f"{super().describe(run)}; {23 - self.discarded % 23} cards to go"

    @own
    def on_discard(self, run: Position, card: PlayingCard, cards: list[PlayingCard]) -> None:
        self.discarded += 1
        if self.discarded % 23 == 0:
            self.factor += 1
