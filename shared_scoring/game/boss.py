"""The moments at which a boss can act. Each boss is in `bosses`."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shared_scoring.game.cards import PlayingCard
    from shared_scoring.game.poker import PlayedHand
    from shared_scoring.game.position import Position


class Boss:
    """The hooks that a boss can override. As it stands, it does nothing."""

    hand_size = 0
    draws: int | None = None  # after a play or discard, in place of refilling the hand

    def set_up(self, run: Position) -> None:
        """Act when its blind is selected."""

    def undo(self, run: Position) -> None:
        """Give back what it took, on being disabled."""

    def debuffs(self, run: Position, card: PlayingCard) -> bool:
        """Tell whether it debuffs this card."""
        return False

    def hides(self, run: Position, card: PlayingCard, after_play: bool) -> bool:
        """Tell whether this card is drawn face down."""
        return False

    def after_deal(self, run: Position, dealt: list[PlayingCard]) -> None:
        """Act once the round's first cards are `dealt`. Certificate may have added to them."""
        self.after_draw(run, new_hand=True)

    def after_draw(self, run: Position, new_hand: bool) -> None:
        """Act after a draw. `new_hand` is true of the first deal and of the draw that follows a play."""

    def on_press(self, run: Position, cards: list[PlayingCard]) -> None:
        """Act when cards have been played, and not yet looked at."""

    def blocks(self, run: Position, play: PlayedHand) -> bool:
        """Tell whether it keeps this hand from scoring."""
        return False

    def on_hand(self, run: Position, play: PlayedHand) -> None:
        """Act once the poker hand is known, before any joker."""

    def on_base(self, run: Position, play: PlayedHand) -> None:
        """Act once the poker hand has given its chips and mult."""

    def on_joker_sold(self, run: Position) -> None:
        """Act when a joker has been sold."""


class _NoBoss(Boss):
    def __reduce__(self) -> str:
        """Make a copy or a pickle of it be itself, since the rules know it by identity."""
        return "NO_BOSS"


NO_BOSS: Boss = _NoBoss()
