"""Gaining and losing jokers and consumables, and what follows from it at once.

A card that a joker or seal makes is first promised, which reserves its slot, and is drawn when the pass is over.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from shared_scoring.game import deck, pools
from shared_scoring.game.boss import NO_BOSS
from shared_scoring.game.cards import Item
from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position
from shared_scoring.phases import HAND


def add_joker(run: Position, joker: Joker) -> None:
    """Put a joker at the end of the row, and start its effect."""
    with drawing_into_new_room(run):
        run.jokers.append(joker)
        jokers_changed(run)
        if not joker.debuffed:
            _start(run, joker)


def remove_joker(run: Position, joker: Joker) -> None:
    """Take a joker out of the row, and stop its effect."""
    with drawing_into_new_room(run):
        run.jokers.remove(joker)
        pools.release(run, joker)
        jokers_changed(run)
        if not joker.debuffed:
            _stop(run, joker)


def remove_doomed(run: Position) -> None:
    """Remove the jokers that were marked for destruction during the last pass."""
    for joker in [joker for joker in run.jokers if joker.doomed]:
        remove_joker(run, joker)


def set_debuffed(run: Position, joker: Joker, debuffed: bool) -> None:
    """Debuff a joker or restore it. One that has perished stays debuffed."""
    if joker.debuffed != (debuffed or joker.perishable == 0):
        with drawing_into_new_room(run):
            joker.debuffed = not joker.debuffed
            jokers_changed(run)
            (_stop if joker.debuffed else _start)(run, joker)


def copy_joker(run: Position, original: Joker) -> Joker:
    """Return a copy with the same stickers and stored values. Of a Negative edition it keeps only the slot."""
    joker = pools.make_joker(run, original.key)
    vars(joker).update(vars(original), id=joker.id, face_down=False)
    if joker.edition == "NEGATIVE":
        joker.edition = None
        joker.slots += not run.old_rule("copy_loses_negative_slot")
    joker.priced_as_new = bool(joker.rental or joker.value_gained) and not run.old_rule("copy_keeps_full_price")
    return joker


def set_prices(items: Iterable[Item]) -> None:
    """Give copies their full price.

    The game does this when a card gains value or an edition, and to every card when a discount comes or goes.
    """
    for item in items:
        item.priced_as_new = False


def give_edition(joker: Joker, edition: str) -> None:
    """Give a joker an edition, which also sets its price."""
    joker.edition = edition
    set_prices([joker])


def jokers_changed(run: Position) -> None:
    """Work out again all that follows from the row of jokers."""
    run.acting_by_hook = {}
    run.working = frozenset([joker.key for joker in run.jokers if not joker.debuffed])
    run.luck = 2 ** run.count_working("j_oops")
    if run.boss is not NO_BOSS:
        deck.update_debuffs(run, run.cards)


def _start(run: Position, joker: Joker) -> None:
    run.round.discards_left += joker.discards
    joker.gained(run)


def _stop(run: Position, joker: Joker) -> None:
    run.round.discards_left = max(0, run.round.discards_left - joker.discards)
    joker.lost(run)


@contextmanager
def drawing_into_new_room(run: Position) -> Iterator[None]:
    """Fill the hand if its size grows in mid-round inside this block. If it shrinks, nothing is discarded."""
    size = run.hand_size if run.phase == HAND and run.hand else None
    yield
    if size is not None and (gain := run.hand_size - size) > 0 and (room := run.hand_size - len(run.hand)) > 0:
        run.before_late_effect()
        deck.draw(run, gain if gain < room and run.old_rule("draw_only_the_gain") else room)


def remove_consumable(run: Position, card: Item) -> None:
    """Take a consumable out of its slot without using it."""
    run.consumables.remove(card)
    pools.release(run, card)


def promise_consumable(run: Position, set_: str, source: str) -> None:
    """Reserve a slot for a consumable. With none free, nothing is made and no stream is used."""
    if run.consumable_room > 0:
        run.promised_consumables += 1
        run.promised.append(partial(_make_consumable, run, set_, source))


def promise_joker(run: Position, source: str, rarity: int) -> None:
    """Reserve a slot for a joker, if one is free."""
    if run.joker_room > 0:
        run.promised_jokers += 1
        run.promised.append(partial(_make_joker, run, source, rarity))


def _make_consumable(run: Position, set_: str, source: str) -> None:
    run.consumables.append(pools.draw_consumable(run, set_, source))


def _make_joker(run: Position, source: str, rarity: int) -> None:
    add_joker(run, pools.draw_joker(run, source, rarity))


def keep_promises(run: Position) -> None:
    """Make the cards that have reserved a slot, in the order promised."""
    promised, run.promised = run.promised, []
    run.promised_jokers = run.promised_consumables = 0
    for make in promised:
        make()
