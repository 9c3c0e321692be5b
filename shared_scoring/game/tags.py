"""Holding tags, and those that act at the blind choice. A tag waits until it can act, oldest first.

The others act where their moment comes: Juggle and Investment in `rounds`, the shop's in `shop`.
"""

from collections.abc import Callable, Container

from shared_scoring.catalog.blinds import BOSS_STAGE, ECONOMY_LIMIT, ORBITAL_LEVELS, SKIP_DOLLARS, TAGS, TOP_UP_JOKERS
from shared_scoring.catalog.jokers import COMMON
from shared_scoring.catalog.shop import PACKS
from shared_scoring.game import inventory, packs, pools
from shared_scoring.game.position import Position
from shared_scoring.phases import BLIND_SELECT


def gain_tag(run: Position, name: str) -> None:
    """Take a tag, and one more of it for each Double Tag held."""
    copies = 0 if name == "Double Tag" else spend_all(run, "Double Tag")
    run.tags += [name] * (1 + copies)


def spend(run: Position, names: Container[str]) -> str | None:
    """Give up the oldest tag among these, if one is held."""
    for name in run.tags:
        if name in names:
            run.tags.remove(name)
            return name
    return None


def spend_all(run: Position, name: str) -> int:
    """Give up every tag of this name, and return how many there were."""
    held = run.tags.count(name)
    if held:
        run.tags = [other for other in run.tags if other != name]
    return held


def _pay(dollars: Callable[[Position], int]) -> Callable[[Position], None]:
    def act(run: Position) -> None:
        run.money += dollars(run)

    return act


def _top_up(run: Position) -> None:
    for _ in range(TOP_UP_JOKERS):
        if run.joker_room > 0:
            inventory.add_joker(run, pools.draw_joker(run, "top", COMMON))


def _orbital(run: Position) -> None:
    run.levels[run.orbital_hands[run.ante][run.stage - 1]] += ORBITAL_LEVELS  # it acts as soon as its blind is skipped


_IMMEDIATE: dict[str, Callable[[Position], None]] = {
    "Handy Tag": _pay(lambda run: run.hands_played),
    "Garbage Tag": _pay(lambda run: run.unused_discards),
    "Skip Tag": _pay(lambda run: run.skips * SKIP_DOLLARS),
    "Economy Tag": _pay(lambda run: max(0, min(run.money, ECONOMY_LIMIT))),
    "Top-up Tag": _top_up,
    "Orbital Tag": _orbital,
}
_AT_BLIND_CHOICE = {"Boss Tag", *(name for name, tag in TAGS.items() if tag.pack)}


def act_at_blind_choice(run: Position) -> None:
    """Apply the tags that act at the blind choice. After one that opens a pack, the rest wait for it to close."""
    while name := spend(run, _IMMEDIATE):
        run.before_late_effect()
        _IMMEDIATE[name](run)
    while run.phase == BLIND_SELECT and (name := spend(run, _AT_BLIND_CHOICE)):
        run.before_late_effect()
        if pack := TAGS[name].pack:
            run.tag_pack_opened = True
            packs.open_pack(run, PACKS[pack])
        else:
            run.blinds[BOSS_STAGE], run.boss_tag_used = pools.draw_boss(run), True
