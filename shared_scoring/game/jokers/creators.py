"""Jokers that make cards, jokers or tags."""

from shared_scoring.catalog.cards import FRONTS
from shared_scoring.catalog.consumables import SPECTRAL, TAROT
from shared_scoring.catalog.jokers import COMMON
from shared_scoring.game import deck, inventory, pools, tags
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.joker import Joker
from shared_scoring.game.poker import PlayedHand
from shared_scoring.game.position import Position


class EightBall(Joker, key="j_8_ball"):
    text = "Each scoring 8: {run.luck} in 4 to make a Tarot, if there is room"

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        if card.rank == "8" and run.consumable_room > 0 and run.chance("8ball", 4):
            inventory.promise_consumable(run, TAROT, "8ba")


class Superposition(Joker, key="j_superposition"):
    text = "Makes a Tarot, if there is room, when an Ace scores in a play with a Straight in it"

    def main(self, run: Position, play: PlayedHand) -> None:
        if "Straight" in play.contains and any(card.rank == "A" for card in play.scoring):
            inventory.promise_consumable(run, TAROT, "sup")


class Seance(Joker, key="j_seance"):
    text = "Makes a Spectral card, if there is room, on a Straight Flush"

    def main(self, run: Position, play: PlayedHand) -> None:
        if "Straight Flush" in play.contains:
            inventory.promise_consumable(run, SPECTRAL, "sea")


class Vagabond(Joker, key="j_vagabond"):
    text = "Makes a Tarot, if there is room, on each hand you play while holding at most $4"

    def main(self, run: Position, play: PlayedHand) -> None:
        if run.money <= 4:
            inventory.promise_consumable(run, TAROT, "vag")


class SixthSense(Joker, key="j_sixth_sense"):
    text = "If a round's first play is a lone 6, destroys it and makes a Spectral card, if there is room"

    def destroys(self, run: Position, play: PlayedHand, card: PlayingCard) -> bool:
        sensed = not run.round.hands_played and len(play.cards) == 1 and card.rank == "6"
        if sensed:
            inventory.promise_consumable(run, SPECTRAL, "sixth")
        return sensed


class Cartomancer(Joker, key="j_cartomancer"):
    text = "Makes a Tarot, if there is room, as each round starts"

    def on_select(self, run: Position) -> None:
        inventory.promise_consumable(run, TAROT, "car")


class Hallucination(Joker, key="j_hallucination"):
    text = "Each pack you open: {run.luck} in 2 to make a Tarot, if there is room"

    def on_pack_opened(self, run: Position) -> None:
        if run.consumable_room > 0 and run.chance(f"halu{run.ante}", 2):
            inventory.promise_consumable(run, TAROT, "hal")


class Perkeo(Joker, key="j_perkeo"):
    text = "As you leave a shop, makes a Negative copy of one of your consumables at random"

    def on_shop_left(self, run: Position) -> None:
        if run.consumables:
            original = run.rng.pick_card("perkeo", run.consumables)
            copy = pools.make_consumable(run, original.key)
            copy.edition, copy.value_gained = "NEGATIVE", original.value_gained
            run.consumables.append(copy)


class RiffRaff(Joker, key="j_riff_raff"):
    text = "Makes 2 common jokers, as room allows, as each round starts"

    def on_select(self, run: Position) -> None:
        for _ in range(2):
            inventory.promise_joker(run, "rif", COMMON)


class Invisible(Joker, key="j_invisible"):
    text = "Once held for 2 rounds (now {j.rounds}), selling it copies another of your jokers at random"
    rounds = 0

    def on_round_end(self, run: Position) -> None:
        self.rounds += 1

    def on_sold(self, run: Position) -> None:
        others = [joker for joker in run.jokers if joker is not self]
        if self.rounds >= 2 and others and run.joker_room >= 0:
            copy = inventory.copy_joker(run, run.rng.pick_card("invisible", others))
            if isinstance(copy, Invisible):
                copy.rounds = 0
            inventory.add_joker(run, copy)


class DietCola(Joker, key="j_diet_cola"):
    text = "Selling it gives you a Double Tag"

    def on_sold(self, run: Position) -> None:
        tags.gain_tag(run, "Double Tag")


class Marble(Joker, key="j_marble"):
    text = "Your deck gains a Stone card as each round starts"

    def on_select(self, run: Position) -> None:
        deck.add_to_pile(run, PlayingCard(run.new_id(), run.rng.pick("marb_fr", FRONTS), "STONE"))


class Dna(Joker, key="j_dna"):
    text = "If a round's first play is a single card, a lasting copy of it joins your hand"

    def before(self, run: Position, play: PlayedHand) -> None:
        if not run.round.hands_played and len(play.cards) == 1:
            deck.add_to_hand(run, [deck.copy_card(run, play.cards[0])])


class Certificate(Joker, key="j_certificate"):
    text = "A new random card with a seal joins each round's first deal"

    def on_first_deal(self, run: Position) -> None:
        card = PlayingCard(run.new_id(), run.rng.pick("cert_fr", FRONTS))
        card.seal = pools.draw_seal(run, "certsl")
        run.rng.advance(f"stdseal{run.ante}")  # Steamodded uses this stream too, and ignores what it gives
        deck.add_to_hand(run, [card])
        deck.sort_hand(run)
