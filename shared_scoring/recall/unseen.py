"""The cards that a round has not shown yet. One that is drawn face down stays among them, wherever it goes."""

from collections.abc import Iterable

from msgspec import Struct

from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.observe import deck_entry
from shared_scoring.phases import HAND
from shared_scoring.recall.seen import SeenMove, acts_as, without
from shared_scoring.transcript.schema import Card, State

_HOOKED = 2
_IMMOLATED = 5
# These change the hand, as do all that take targets.
_ALTER_THE_HAND = ("c_familiar", "c_grim", "c_incantation", "c_sigil", "c_ouija", "c_immolate")


class Unseen(Struct, frozen=True):
    """The cards that a round has not shown yet."""

    cards: tuple[str, ...]  # spelled and sorted as in `deck_cards`
    to_draw: int  # how many of them are still in the draw pile; the rest were drawn face down


def spelled(card: Card) -> str:
    """Spell a face-up playing card as `deck_cards` does."""
    if not (card.enhancement or card.edition or card.seal):
        return card.key
    return deck_entry(card.key, card.enhancement, card.edition, card.seal)


def unseen_after(unseen: Unseen | None, move: SeenMove, *, may_copy: bool) -> Unseen | None:
    """Return the unseen cards after a move, or None outside a round or if they cannot be known.

    `may_copy` is whether DNA, if it is working, would act on a single card played now.
    """
    before, act, after = move
    if after.state != HAND:
        return None
    if act.tool == "select_blind":
        return _opening(after)
    if unseen is None or act.tool.startswith("rearrange"):
        return unseen
    if act.tool == "use_consumable" and _alters_the_hand(move.item):
        return _less(unseen, _face_up(after.hand_cards), len(after.hand_cards)) if _empties_the_hand(move) else unseen
    spent = act.cards if act.tool in ("play_hand", "discard") else ()
    kept = [card for index, card in enumerate(before.hand_cards) if index not in spent]
    held, shown = _face_up(kept), _face_up(after.hand_cards)
    new, gone = without(shown, held), without(held, shown)
    if act.tool == "play_hand" and move.is_against("The Hook") and len(gone) < min(_HOOKED, len(kept)):
        if any(card in unseen.cards for card in without(held, gone)):
            return None  # a card may have been thrown away, and one like it drawn
    elif gone and act.tool != "play_hand":
        return None
    copies = _copies(move) if may_copy and act.tool == "play_hand" and len(spent) == 1 else []
    if copies is None or without(copies, new):
        return None
    return _less(unseen, without(new, copies), len(after.hand_cards) - len(kept) + len(gone) - len(copies))


def deck_change(move: SeenMove) -> tuple[list[str], list[str]]:
    """Return the cards that a consumable put into the deck, and those it took out. One that it changed is in both."""
    before, act, after = move
    if act.tool not in ("use_consumable", "pack_pick") or not _alters_the_hand(move.item):
        return [], []
    if before.state != HAND:
        had, has = (before.deck_cards or "").split(), (after.deck_cards or "").split()
    else:
        had, has = _face_up(before.hand_cards), [] if _empties_the_hand(move) else _face_up(after.hand_cards)
    return without(has, had), without(had, has)


def _opening(state: State) -> Unseen | None:
    deck = tuple((state.deck_cards or "").split())
    return _less(Unseen(deck, len(deck)), _face_up(state.hand_cards), len(state.hand_cards)) if deck else None


def _less(unseen: Unseen, shown: list[str], drawn: int) -> Unseen | None:
    """Take off the cards drawn. Return None if they do not add up, as when one was changed while it lay face down."""
    cards, to_draw = without(unseen.cards, shown), unseen.to_draw - drawn
    adds_up = len(cards) == len(unseen.cards) - len(shown) and 0 <= to_draw <= len(cards) and drawn >= 0
    return Unseen(tuple(cards), to_draw) if adds_up else None


def _copies(move: SeenMove) -> list[str] | None:
    """Return what DNA put into the hand. It does not act on a hand that the boss blocks."""
    jokers = move.before.jokers
    if any(joker.hidden for joker in jokers):
        return None
    if move.after.score.chips == move.before.score.chips:
        return []
    return [spelled(card) for card in move.chosen] * sum(acts_as(jokers, at) == "j_dna" for at in range(len(jokers)))


def _alters_the_hand(used: Card | None) -> bool:
    kind = CONSUMABLES.get(used.key) if used else None
    return kind is not None and (kind.targets is not None or kind.key in _ALTER_THE_HAND)


def _empties_the_hand(move: SeenMove) -> bool:
    destroyed = {"c_hanged_man": len(move.chosen), "c_immolate": _IMMOLATED}.get(move.item.key if move.item else "", 0)
    return destroyed >= len(move.before.hand_cards)


def _face_up(cards: Iterable[Card]) -> list[str]:
    return [spelled(card) for card in cards if not card.hidden]
