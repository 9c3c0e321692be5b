"""Jokers that earn."""

from shared_scoring.catalog.cards import RANK_NAMES
from shared_scoring.game import deck, inventory
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.joker import Joker, own
from shared_scoring.game.poker import PlayedHand
from shared_scoring.game.position import Position


class Business(Joker, key="j_business"):
    text = "Each scoring face card: {run.luck} in 2 for $2"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if run.is_face(card) and run.chance("business", 2):
            play.earn(self, 2)


class Ticket(Joker, key="j_ticket"):
    text = "$4 for each scoring Gold card"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if card.enhancement == "GOLD":
            play.earn(self, 4)


class RoughGem(Joker, key="j_rough_gem"):
    text = "$1 for each scoring Diamond"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if run.is_suit(card, "D"):
            play.earn(self, 1)


class TodoList(Joker, key="j_todo_list"):
    text = "$4 for playing {j.hand}; another poker hand each round"
    hand = ""

    def created(self, run: Position) -> None:
        self.hand = run.rng.pick("to_do", run.known_hands)

    def before(self, run: Position, play: PlayedHand) -> None:
        if play.name == self.hand:
            play.earn(self, 4)

    @own
    def on_round_end(self, run: Position) -> None:
        self.hand = run.rng.pick("to_do", [name for name in run.known_hands if name != self.hand])


class Matador(Joker, key="j_matador"):
    text = "$8 when the boss blocks or weakens your play, or one of its scoring cards is debuffed"

    def on_blocked(self, run: Position, play: PlayedHand) -> None:
        play.earn(self, 8)

    def main(self, run: Position, play: PlayedHand) -> None:
        if play.boss_acted:
            play.earn(self, 8)


class Faceless(Joker, key="j_faceless"):
    text = "$5 for discarding 3 or more face cards together"

    def on_discard(self, run: Position, card: PlayingCard, cards: list[PlayingCard]) -> None:
        if card is cards[-1] and sum(map(run.is_face, cards)) >= 3:
            run.money += 5


class Mail(Joker, key="j_mail"):
    def describe(self, run: Position) -> str:
        return f"$5 for each {RANK_NAMES[run.wanted.mail_rank]} you discard; another rank each round"

    def on_discard(self, run: Position, card: PlayingCard, cards: list[PlayingCard]) -> None:
        if card.rank == run.wanted.mail_rank and not card.debuffed:
            run.money += 5


class Trading(Joker, key="j_trading"):
    text = "If a round's first discard is a single card, destroys it and pays $3"

    def on_discard(self, run: Position, card: PlayingCard, cards: list[PlayingCard]) -> None:
        if not run.round.discards_used and len(cards) == 1:
            run.money += 3
            if card in run.cards:  # another Trading Card may have been first
                deck.destroy(run, cards)


class Golden(Joker, key="j_golden"):
    text = "Adds $4 to each payout"

    def payout(self, run: Position, interest: int) -> int:
        return 4


class DelayedGratification(Joker, key="j_delayed_grat"):
    text = "In a round where you never discard, adds $2 to the payout for each discard left"

    def payout(self, run: Position, interest: int) -> int:
        return 0 if run.round.discards_used else 2 * run.round.discards_left


class Cloud9(Joker, key="j_cloud_9"):
    def describe(self, run: Position) -> str:
        return f"Adds $1 to each payout for each 9 you own (now ${self.payout(run, 0)})"

    def payout(self, run: Position, interest: int) -> int:
        return sum(card.rank == "9" for card in run.cards)


class Satellite(Joker, key="j_satellite"):
    def describe(self, run: Position) -> str:
        return f"Adds $1 to each payout for each different Planet you have used (now ${self.payout(run, 0)})"

    def payout(self, run: Position, interest: int) -> int:
        return len(run.planets_used)


class Rocket(Joker, key="j_rocket"):
    text = "Adds ${j.dollars} to each payout, and $2 more for each boss you beat"
    dollars = 1

    def on_round_end(self, run: Position) -> None:
        if run.on_boss:
            self.dollars += 2

    def payout(self, run: Position, interest: int) -> int:
        return self.dollars


class ToTheMoon(Joker, key="j_to_the_moon"):
    text = "Your interest is paid once more"

    def payout(self, run: Position, interest: int) -> int:
        return interest


class Egg(Joker, key="j_egg"):
    text = "Sells for $3 more after each round"

    def on_round_end(self, run: Position) -> None:
        self.value_gained += 3
        inventory.set_prices([self])


class Gift(Joker, key="j_gift"):
    text = "After each round, all your jokers and consumables sell for $1 more"

    def on_round_end(self, run: Position) -> None:
        for item in (*run.jokers, *run.consumables):
            item.value_gained += 1
        inventory.set_prices(run.jokers)
