"""Jokers that change the rules while they work, and those that repeat what another does.

Where one has no hook, the rule that it bends looks for it by key.
"""

from shared_scoring.catalog.items import CREDIT
from shared_scoring.game import bosses, inventory, shop
from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position


class FourFingers(Joker, key="j_four_fingers"):
    """Acts in `poker.identify`."""

    text = "4 cards are enough for a Straight or a Flush"


class Shortcut(Joker, key="j_shortcut"):
    """Acts in `poker.identify`."""

    text = "Each step of a Straight may leave out one rank"


class Splash(Joker, key="j_splash"):
    """Acts in `poker.identify`."""

    text = "All the cards you play score, whether or not they are part of the poker hand"


class Smeared(Joker, key="j_smeared"):
    """Acts in `Position.is_suit`."""

    text = "The red suits are one suit, and so are the black suits"


class Pareidolia(Joker, key="j_pareidolia"):
    """Acts in `Position.is_face`."""

    text = "Every card is a face card"


class CreditCard(Joker, key="j_credit_card"):
    """Acts in `Position.can_afford`."""

    text = f"You can spend until you owe ${CREDIT}"


class Astronomer(Joker, key="j_astronomer"):
    """Acts in `Position.price`."""

    text = "Planets and Celestial Packs cost nothing"

    def gained(self, run: Position) -> None:
        inventory.set_prices(run.jokers)

    def lost(self, run: Position) -> None:
        inventory.set_prices(run.jokers)


class Oops(Joker, key="j_oops"):
    """Acts in `Position.chance`."""

    text = 'Every "1 in n" chance is twice as likely'


class Showman(Joker, key="j_ring_master"):
    """Acts in `pools.is_unused`."""

    text = "You can be offered jokers and consumables that you already hold"


class Juggler(Joker, key="j_juggler"):
    text = "Hold one more card"
    hand_size = 1


class Drunkard(Joker, key="j_drunkard"):
    text = "One more discard every round"
    discards = 1


class Troubadour(Joker, key="j_troubadour"):
    text = "Hold 2 more cards; one hand fewer every round"
    hand_size, hands = 2, -1


class MerryAndy(Joker, key="j_merry_andy"):
    text = "3 more discards every round; hold one card fewer"
    hand_size, discards = -1, 3


class Burglar(Joker, key="j_burglar"):
    text = "Each round starts with 3 more hands and no discards"

    def on_select(self, run: Position) -> None:
        run.round.hands_left += 3
        run.round.discards_left = 0


class Chaos(Joker, key="j_chaos"):
    text = "One reroll in each shop costs nothing"

    def gained(self, run: Position) -> None:
        shop.change_free_rerolls(run, 1)

    def lost(self, run: Position) -> None:
        shop.change_free_rerolls(run, -1)


class Luchador(Joker, key="j_luchador"):
    text = "Selling it while you play a boss turns the boss's effect off"

    def on_sold(self, run: Position) -> None:
        bosses.disable_boss(run)


class Chicot(Joker, key="j_chicot"):
    text = "Bosses have no effect"

    def on_select(self, run: Position) -> None:
        bosses.disable_boss(run)

    def gained(self, run: Position) -> None:
        bosses.disable_boss(run)


class _Copier(Joker):
    def target(self, run: Position) -> Joker | None:
        raise NotImplementedError

    def copied(self, run: Position) -> Joker | None:
        """Return the joker at the end of the chain of copiers, unless the chain loops or meets a debuffed one."""
        joker: Joker | None = self
        for _ in run.jokers:
            if not isinstance(joker, _Copier) or joker.debuffed:
                break
            joker = joker.target(run)
        return None if not joker or joker.debuffed or isinstance(joker, _Copier) else joker

    def source(self, run: Position, hook: str) -> Joker | None:
        joker = self.copied(run)
        return joker if joker and hook in joker.copied_hooks else None

    def describe(self, run: Position) -> str:
        joker = self.copied(run) if self in run.jokers else None
        return f"{self.text} (now: {joker.kind.name if joker and joker.kind.copyable else 'nothing'})"


class Blueprint(_Copier, key="j_blueprint"):
    text = "Repeats the effect of the joker on its right, if that can be copied"

    def target(self, run: Position) -> Joker | None:
        place = run.jokers.index(self) + 1
        return run.jokers[place] if place < len(run.jokers) else None


class Brainstorm(_Copier, key="j_brainstorm"):
    text = "Repeats the effect of your leftmost joker, if that can be copied"

    def target(self, run: Position) -> Joker | None:
        return run.jokers[0]
