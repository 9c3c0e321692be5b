"""Every joker's rule, each in one class, grouped by how it works. `game.joker` lists the hooks."""

from shared_scoring.game.jokers import cards, copiers, creators, expiring, growing, hands, held, money, passive, tallies

__all__ = ["cards", "copiers", "creators", "expiring", "growing", "hands", "held", "money", "passive", "tallies"]
