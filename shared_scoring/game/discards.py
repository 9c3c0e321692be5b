"""What discarded cards set off, whether the player discards them or The Hook."""

from shared_scoring.catalog.consumables import TAROT
from shared_scoring.game import inventory
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.position import Position


def throw_away(run: Position, cards: list[PlayingCard]) -> None:
    """`cards` are in hand order."""
    for card in cards:
        if card.seal == "PURPLE" and not card.debuffed:
            inventory.promise_consumable(run, TAROT, "8ba")
        for joker in run.acting("on_discard"):
            joker.on_discard(run, card, cards)
    run.hand = [card for card in run.hand if card not in cards]
    inventory.keep_promises(run)
