"""The moments at which a boss can act. Each boss is in `bosses`."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shared_scoring.game.cards import PlayingCard
    from shared_scoring.game.poker import PlayedHand
    from shared_scoring.game.position import Position


class Boss:
    """As it stands, this does nothing."""

    hand_size = 0
    draws: int | None = None  # after a play or discard, in place of refilling the hand

    def set_up(self, run: Position) -> None:
        """Its blind has been selected."""

    def undo(self, run: Position) -> None:
        """It has been disabled."""

    def debuffs(self, run: Position, card: PlayingCard) -> bool:
        return False

    def hides(self, run: Position, card: PlayingCard, after_play: bool) -> bool:
        """Whether a card is drawn face down."""
        return False

    def after_deal(self, run: Position, dealt: list[PlayingCard]) -> None:
        """The round's first cards were `dealt`, and Certificate may have added to them."""
        self.after_draw(run, new_hand=True)

    def after_draw(self, run: Position, new_hand: bool) -> None:
        """`new_hand` is true of the first deal and of the draw that follows a play."""

    def on_press(self, run: Position, cards: list[PlayingCard]) -> None:
        """Cards have been played, and not yet looked at."""

    def blocks(self, run: Position, play: PlayedHand) -> bool:
        return False

    def on_hand(self, run: Position, play: PlayedHand) -> None:
        """The poker hand is known, and no joker has acted yet."""

    def on_base(self, run: Position, play: PlayedHand) -> None:
        """The poker hand has given its chips and mult."""

    def on_joker_sold(self, run: Position) -> None:
        """A joker has been sold."""


class _NoBoss(Boss):
    def __reduce__(self) -> str:
        """The rules know it by identity, so a copy or a pickle of it is itself."""
        return "NO_BOSS"


NO_BOSS: Boss = _NoBoss()
