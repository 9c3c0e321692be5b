"""The moments at which a joker can act. Each joker is one class in `jokers`, overriding the hooks that it needs."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, TypeVar

from shared_scoring.catalog.jokers import JOKERS, JokerKind
from shared_scoring.game.cards import Item, PlayingCard

if TYPE_CHECKING:
    from shared_scoring.game.poker import PlayedHand
    from shared_scoring.game.position import Position

Hook = TypeVar("Hook", bound=Callable[..., object])

JOKER_CLASSES: dict[str, type[Joker]] = {}
_OWN_HOOKS: set[object] = set()


def own(hook: Hook) -> Hook:
    """Mark a hook as growth, decay or anything else that Blueprint and Brainstorm do not repeat."""
    _OWN_HOOKS.add(hook)
    return hook


class Joker(Item):
    """The hooks that a joker can override. A subclass with a `key` registers itself as that joker.

    A value that a joker stores starts as a class attribute, and becomes its own when it first changes.
    """

    kind: ClassVar[JokerKind]
    hooks: ClassVar[frozenset[str]]
    copied_hooks: ClassVar[frozenset[str]]
    possible_hooks: ClassVar[frozenset[str]]  # those for which `source` may give a joker: for a copier, all

    # What a player reads. It can name `j`, the joker, and `run`.
    text: ClassVar[str]

    # What it adds to the run's own while it works.
    hand_size = 0
    hands = 0
    discards = 0

    slots = 0  # what a copy keeps of its source's Negative edition, working or not
    doomed = False  # to be destroyed when the current pass is over

    def __init_subclass__(cls, key: str | None = None) -> None:
        cls.hooks = frozenset(name for name in _HOOKS if getattr(cls, name) is not getattr(Joker, name))
        cls.possible_hooks = frozenset(_HOOKS) if "source" in cls.hooks else cls.hooks
        if key:
            cls.kind = JOKERS[key]
            copied = (name for name in cls.hooks if cls.kind.copyable and getattr(cls, name) not in _OWN_HOOKS)
            cls.copied_hooks = frozenset(copied)
            JOKER_CLASSES[key] = cls

    def describe(self, run: Position) -> str:
        """Return its text, with its current values."""
        return self.text.format(j=self, run=run)

    def source(self, run: Position, hook: str) -> Joker | None:
        """Return the joker that acts on a hook from this one's place, if any."""
        return self if hook in self.hooks and not self.debuffed else None

    # Coming and going. These three are called on the joker itself, and never copied.

    def created(self, run: Position) -> None:
        """Act on coming to exist, though it may never be bought."""

    def gained(self, run: Position) -> None:
        """Act on beginning to work: it was taken, or its debuff was lifted."""

    def lost(self, run: Position) -> None:
        """Act on ceasing to work."""

    # A round, in order.

    def on_select(self, run: Position) -> None:
        """Act when a blind is selected."""

    def on_first_deal(self, run: Position) -> None: ...

    def before_discard(self, run: Position, cards: list[PlayingCard]) -> None:
        """Act before the player discards. The Hook does not set this off."""

    def on_discard(self, run: Position, card: PlayingCard, cards: list[PlayingCard]) -> None:
        """Act once for each card discarded."""

    def on_press(self, run: Position) -> None:
        """Act when cards have been played, before anything changes them."""

    def on_blocked(self, run: Position, play: PlayedHand) -> None:
        """Act on a hand that the boss keeps from scoring."""

    def before(self, run: Position, play: PlayedHand) -> None:
        """Act once the poker hand is known, before anything scores."""

    def retriggers(self, run: Position, play: PlayedHand, card: PlayingCard) -> int:
        """Return how many more times a scoring card triggers."""
        return 0

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        """Act on each trigger of a scoring card."""

    def held_retriggers(self) -> int:
        """Return how many more times each card left in hand triggers."""
        return 0

    def on_held(self, run: Position, play: PlayedHand, card: PlayingCard) -> bool:
        """Act on a card left in hand. Return whether it did anything, since only then is the card triggered again."""
        return False

    def main(self, run: Position, play: PlayedHand) -> None:
        """Add its own chips or mult, after all the cards have scored."""

    def after_joker(self, play: PlayedHand, joker: Joker) -> None:
        """Act after each joker's `main`."""

    def destroys(self, run: Position, play: PlayedHand, card: PlayingCard) -> bool:
        """Tell whether it destroys this scoring card."""
        return False

    def after(self, run: Position, play: PlayedHand) -> None:
        """Act when the hand is over, scored or blocked."""

    def on_round_end(self, run: Position) -> None: ...

    def payout(self, run: Position, interest: int) -> int:
        """Return the dollars that it adds to a won round's payout."""
        return 0

    # Other events.

    def on_sold(self, run: Position) -> None:
        """Act on being sold."""

    def on_other_sold(self) -> None: ...

    def on_reroll(self) -> None: ...

    def on_pack_opened(self, run: Position) -> None: ...

    def on_pack_skipped(self) -> None: ...

    def on_shop_left(self, run: Position) -> None: ...

    def on_planet_used(self) -> None: ...

    def on_cards_added(self, count: int) -> None: ...

    def on_cards_destroyed(self, run: Position, cards: list[PlayingCard], by_spectral: bool) -> None: ...


_HOOKS = [name for name, value in vars(Joker).items() if callable(value) and not name.startswith("_")]
