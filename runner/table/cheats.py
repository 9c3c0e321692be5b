"""The methods `set` and `add`, which arrange a position for a test. Each checks everything before it changes any."""

from collections.abc import Callable, Collection

from msgspec import Struct

from runner.rpc import RpcError
from runner.table.methods import METHODS, Json
from shared_scoring.catalog.cards import EDITIONS, ENHANCEMENTS, FRONTS, SEALS
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.catalog.shop import PACK_ARTWORKS, VOUCHERS
from shared_scoring.game import deck, inventory, pools, shop
from shared_scoring.game.cards import Booster, Item, PlayingCard
from shared_scoring.game.position import Position, Stock
from shared_scoring.phases import HAND, SHOP

_PACK_SHELF = 2


def set_values(run: Position, params: Json) -> None:
    """Overwrite the run's counters, or restock its shop."""
    if not params:
        names = ", ".join(f"`{param.name}`" for param in METHODS["set"].params)
        raise RpcError.named("BAD_REQUEST", f"set needs at least one of {names}")
    for name, value in params.items():
        if value < 0 and name != "money":  # balatrobot refuses debt too, but a real run can be in it
            raise RpcError.named("BAD_REQUEST", f"`{name}` must not be negative")
    if params.get("shop") and run.phase != SHOP:
        raise RpcError.named("NOT_ALLOWED", f"the shop can be restocked only in {SHOP}, not {run.phase}")

    run.money = params.get("money", run.money)
    run.ante = params.get("ante", run.ante)
    run.round_number = params.get("round", run.round_number)
    run.round.chips = float(params.get("chips", run.round.chips))
    run.round.hands_left = params.get("hands", run.round.hands_left)
    run.round.discards_left = params.get("discards", run.round.discards_left)
    if params.get("shop"):
        for card in _shop(run).cards:
            pools.release(run, card)
        shop.open_shop(run)


def add_card(run: Position, params: Json) -> None:
    """Give the run a joker, consumable or playing card, or put a voucher or pack on sale."""
    key = params["key"]
    family = next((family for family in _FAMILIES if key in family.keys), None)
    if family is None:
        raise RpcError.named("BAD_REQUEST", f"{key[:60]!r} is not a joker, consumable, playing card, voucher or pack")
    if family.phase not in (None, run.phase):
        raise RpcError.named("INVALID_STATE", f"a {family.name} can be added only in {family.phase}, not {run.phase}")
    marks = {name: value for name, value in params.items() if name != "key" and value is not False}
    for name, value in marks.items():
        if name not in family.marks:
            raise RpcError.named("BAD_REQUEST", f"a {family.name} cannot have `{name}`")
        if (choices := family.marks[name]) and value not in choices:
            raise RpcError.named("BAD_REQUEST", f"a {family.name}'s `{name}` must be one of {', '.join(choices)}")
    if marks.get("perishable", 1) < 1:
        raise RpcError.named("BAD_REQUEST", "`perishable` must be at least 1")
    family.add(run, key, marks)


def _add_joker(run: Position, key: str, marks: Json) -> None:
    joker = pools.make_joker(run, key)
    joker.edition, joker.perishable = marks.get("edition"), marks.get("perishable")
    joker.eternal, joker.rental = "eternal" in marks, "rental" in marks
    inventory.add_joker(run, joker)


def _add_consumable(run: Position, key: str, marks: Json) -> None:
    card = pools.make_consumable(run, key)
    card.edition = marks.get("edition")
    run.consumables.append(card)


def _add_playing_card(run: Position, key: str, marks: Json) -> None:
    card = PlayingCard(run.new_id(), key, marks.get("enhancement"))
    card.edition, card.seal = marks.get("edition"), marks.get("seal")
    deck.add_to_hand(run, [card])


def _add_voucher(run: Position, key: str, marks: Json) -> None:
    _shop(run).vouchers.append(Item(run.new_id(), key))


def _add_pack(run: Position, key: str, marks: Json) -> None:
    shelf = _shop(run).packs
    if len(shelf) >= _PACK_SHELF:
        raise RpcError.named("NOT_ALLOWED", f"the shop already has {_PACK_SHELF} packs; buy one first")
    pack = Booster(run.new_id(), PACK_ARTWORKS[key].key)
    pack.artwork = int(key[-1])
    shelf.append(pack)


def _shop(run: Position) -> Stock:
    assert run.shop
    return run.shop


class _Family(Struct, frozen=True):
    name: str
    keys: Collection[str]
    add: Callable[[Position, str, Json], None]
    marks: dict[str, Collection[str]]  # the modifiers that it can have, with their values where those are names
    phase: str | None = None  # the only one that it can be added in


_FAMILIES = (
    _Family("joker", JOKERS, _add_joker, {"edition": EDITIONS, "eternal": (), "perishable": (), "rental": ()}),
    _Family("consumable", CONSUMABLES, _add_consumable, {"edition": ("NEGATIVE",)}),
    _Family(
        "playing card",
        FRONTS,
        _add_playing_card,
        {"edition": EDITIONS, "enhancement": ENHANCEMENTS, "seal": SEALS},
        HAND,
    ),
    _Family("voucher", VOUCHERS, _add_voucher, {}, SHOP),
    _Family("pack", PACK_ARTWORKS, _add_pack, {}, SHOP),
)
