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
    """Marks growth, decay or anything else that Blueprint and Brainstorm do not repeat."""
    _OWN_HOOKS.add(hook)
    return hook


class Joker(Item):
    """A value that a joker stores starts as a class attribute, and becomes its own when it first changes."""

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
        return self.text.format(j=self, run=run)

    def source(self, run: Position, hook: str) -> Joker | None:
        """The joker that acts on a hook from this one's place, if any."""
        return self if hook in self.hooks and not self.debuffed else None

    # Coming and going. These three are called on the joker itself, and never copied.

    def created(self, run: Position) -> None:
        """It exists, though it may never be bought."""

    def gained(self, run: Position) -> None:
        """It has begun to work: it was taken, or its debuff was lifted."""

    def lost(self, run: Position) -> None:
        """It has ceased to work."""

    # A round, in order.

    def on_select(self, run: Position) -> None: ...

    def on_first_deal(self, run: Position) -> None: ...

    def before_discard(self, run: Position, cards: list[PlayingCard]) -> None:
        """Only when the player discards, not The Hook."""

    def on_discard(self, run: Position, card: PlayingCard, cards: list[PlayingCard]) -> None:
        """Once for each of the cards."""

    def on_press(self, run: Position) -> None:
        """Cards have been played, and nothing has changed them yet."""

    def on_blocked(self, run: Position, play: PlayedHand) -> None: ...

    def before(self, run: Position, play: PlayedHand) -> None: ...

    def retriggers(self, run: Position, play: PlayedHand, card: PlayingCard) -> int:
        return 0

    def on_card(self, run: Position, play: PlayedHand, card: PlayingCard) -> None:
        """Each trigger of a scoring card."""

    def held_retriggers(self) -> int:
        return 0

    def on_held(self, run: Position, play: PlayedHand, card: PlayingCard) -> bool:
        """Returns whether it did anything, since only then is the card triggered again."""
        return False

    def main(self, run: Position, play: PlayedHand) -> None: ...

    def after_joker(self, play: PlayedHand, joker: Joker) -> None: ...

    def destroys(self, run: Position, play: PlayedHand, card: PlayingCard) -> bool:
        return False

    def after(self, run: Position, play: PlayedHand) -> None: ...

    def on_round_end(self, run: Position) -> None: ...

    def payout(self, run: Position, interest: int) -> int:
        return 0

    # Other events.

    def on_sold(self, run: Position) -> None:
        """It is itself being sold."""

    def on_other_sold(self) -> None: ...

    def on_reroll(self) -> None: ...

    def on_pack_opened(self, run: Position) -> None: ...

    def on_pack_skipped(self) -> None: ...

    def on_shop_left(self, run: Position) -> None: ...

    def on_planet_used(self) -> None: ...

    def on_cards_added(self, count: int) -> None: ...

    def on_cards_destroyed(self, run: Position, cards: list[PlayingCard], by_spectral: bool) -> None: ...


_HOOKS = [name for name, value in vars(Joker).items() if callable(value) and not name.startswith("_")]
