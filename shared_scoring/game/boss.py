"""The moments at which a boss can act. Each boss is in `bosses`."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shared_scoring.game.cards import PlayingCard
    from shared_scoring.game.play import Play
    from shared_scoring.game.run import Run


class Boss:
    """As it stands, this does nothing."""

    hand_size = 0
    draws: int | None = None  # after a play or discard, in place of refilling the hand

    def set_up(self, run: Run) -> None:
        """Its blind has been selected."""

    def undo(self, run: Run) -> None:
        """It has been disabled."""

    def debuffs(self, run: Run, card: PlayingCard) -> bool:
        return False

    def hides(self, run: Run, card: PlayingCard, after_play: bool) -> bool:
        """Whether a card is drawn face down."""
        return False

    def after_deal(self, run: Run, dealt: list[PlayingCard]) -> None:
        """The round's first cards were `dealt`, and Certificate may have added to them."""
        self.after_draw(run, new_hand=True)

    def after_draw(self, run: Run, new_hand: bool) -> None:
        """`new_hand` is true of the first deal and of the draw that follows a play."""

    def on_press(self, run: Run, cards: list[PlayingCard]) -> None:
        """Cards have been played, and not yet looked at."""

    def blocks(self, run: Run, play: Play) -> bool:
        return False

    def on_hand(self, run: Run, play: Play) -> None:
        """The poker hand is known, and no joker has acted yet."""

    def on_base(self, run: Run, play: Play) -> None:
        """The poker hand has given its chips and mult."""

    def on_joker_sold(self, run: Run) -> None:
        """A joker has been sold."""


NO_BOSS = Boss()
