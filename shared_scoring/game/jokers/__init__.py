"""Every joker's rule, each in one class, grouped by how it works.

A class's `text` says what its joker does, and `game.joker` lists the hooks.
"""

from shared_scoring.game.jokers import cards, creators, expiring, growing, hands, money, passive, tallies

__all__ = ["cards", "creators", "expiring", "growing", "hands", "money", "passive", "tallies"]
