"""Stocking and rerolling the shop, and what buying and selling do."""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import accumulate

from shared_scoring.catalog.cards import FRONTS, RANKS
from shared_scoring.catalog.consumables import PLANET, SPECTRAL, TAROT
from shared_scoring.catalog.decks import limits
from shared_scoring.catalog.jokers import RARE, UNCOMMON
from shared_scoring.catalog.shop import PACK_ARTWORKS, VOUCHERS
from shared_scoring.game import deck, inventory, pools, tags
from shared_scoring.game.cards import Booster, Item, PlayingCard
from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position, Stock

_PACKS_ON_SALE = 2
_FIRST_PACK = "p_buffoon_normal_1"
_PACK_KEYS = tuple(PACK_ARTWORKS)
_PACK_WEIGHTS = tuple(accumulate(pack.weight for pack in PACK_ARTWORKS.values()))
_RARITY_TAGS = {"Uncommon Tag": (UNCOMMON, "uta"), "Rare Tag": (RARE, "rta")}
_EDITION_TAGS = {
    "Foil Tag": "FOIL",
    "Holographic Tag": "HOLO",
    "Polychrome Tag": "POLYCHROME",
    "Negative Tag": "NEGATIVE",
}

# What tags are about to do to the stock. The real game does it a moment after the stock appears.
_TagEffects = list[Callable[[], None]]


def open_shop(run: Position) -> None:
    """Stock the shop, and let the tags that waited for it act."""
    run.shop = shop = Stock()
    effects: _TagEffects = []
    if tags.spend(run, ["D6 Tag"]):
        effects.append(partial(_reroll_from_zero, run))
    effects += _fill_cards(run, shop)
    if run.ante_voucher:
        shop.vouchers.append(Item(run.new_id(), run.ante_voucher))
    shop.packs = [_draw_pack(run) for _ in range(_PACKS_ON_SALE)]
    effects += [partial(_add_voucher, run, shop)] * tags.spend_all(run, "Voucher Tag")
    if tags.spend(run, ["Coupon Tag"]):
        effects.append(partial(_make_free, *shop.cards, *shop.packs))
    _apply_tags(run, effects)


def reroll(run: Position, shop: Stock) -> None:
    """Pay for a reroll, and replace the shop's cards."""
    _pay_for_reroll(run)
    _clear_cards(run, shop)
    _apply_tags(run, _fill_cards(run, shop))
    for joker in run.acting("on_reroll"):
        joker.on_reroll()


def close_shop(run: Position) -> None:
    """Let the jokers act on leaving, and return the unsold cards to their pools."""
    for joker in run.acting("on_shop_left"):
        joker.on_shop_left(run)
    if run.shop:
        _clear_cards(run, run.shop)
    run.shop = None


def take(run: Position, item: Item) -> None:
    """Put a card that was bought or picked at the end of its row, or into the pile."""
    item.free = False
    if isinstance(item, Joker):
        inventory.add_joker(run, item)
    elif isinstance(item, PlayingCard):
        deck.add_to_pile(run, item)
    else:
        run.consumables.append(item)


def redeem(run: Position, shop: Stock, key: str) -> None:
    """Apply a voucher that was bought."""
    voucher, round_ = VOUCHERS[key], run.round
    run.vouchers = tuple(sorted({*run.vouchers, key}))
    run.limits = limits(run.deck.key, run.stake.key, run.vouchers)
    if key == run.ante_voucher:
        run.ante_voucher = None
    run.ante += voucher.ante
    round_.hands_left = max(0, round_.hands_left + voucher.hands)
    round_.discards_left = max(0, round_.discards_left + voucher.discards)
    round_.reroll_cost = max(0, round_.reroll_cost + voucher.reroll_cost)
    if voucher.discount:
        inventory.set_prices(run.jokers)
    if voucher.shop_slots:
        _apply_tags(run, _fill_cards(run, shop))


def sell(run: Position, item: Item) -> None:
    """Sell a joker or consumable, and let the jokers and the boss react."""
    run.money += run.sell_value(item)
    if isinstance(item, Joker):
        # balatrobot replies as soon as the money is paid and the joker has left its row.
        place = run.jokers.index(item)
        del run.jokers[place]
        run.before_late_effect()
        run.jokers.insert(place, item)
        if source := item.source(run, "on_sold"):
            source.on_sold(run)
        inventory.remove_joker(run, item)
        run.boss.on_joker_sold(run)
    else:
        inventory.remove_consumable(run, item)
    for joker in run.acting("on_other_sold"):
        joker.on_other_sold()


def _clear_cards(run: Position, shop: Stock) -> None:
    for card in shop.cards:
        pools.release(run, card)
    shop.cards = []


def _fill_cards(run: Position, shop: Stock) -> _TagEffects:
    effects: _TagEffects = []
    while len(shop.cards) < run.limits.shop_slots:
        card: Item | None = _joker_from_tag(run) if run.tags else None
        if card:
            effects.append(partial(_make_free, card))
        card = card or _draw_card(run)
        if isinstance(card, Joker) and not card.edition and (tag := tags.spend(run, _EDITION_TAGS)):
            effects.append(partial(_give_edition, card, _EDITION_TAGS[tag]))
        shop.cards.append(card)
    return effects


def _joker_from_tag(run: Position) -> Joker | None:
    while tag := tags.spend(run, _RARITY_TAGS):
        rarity, source = _RARITY_TAGS[tag]
        if not pools.owns_every_joker(run, rarity):
            return pools.draw_joker(run, source, rarity, offered_in="shop")
    return None


@lru_cache(maxsize=256)
def _odds_of_sets(owned: tuple[str, ...], spectral_weight: float) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """Return the sets that a shop's card can be of, and the running sums of their weights."""
    weights = {
        "JOKER": 20,
        TAROT: 32 if "v_tarot_tycoon" in owned else 9.6 if "v_tarot_merchant" in owned else 4,
        PLANET: 32 if "v_planet_tycoon" in owned else 9.6 if "v_planet_merchant" in owned else 4,
        "CARD": 4 if "v_magic_trick" in owned else 0,
        SPECTRAL: spectral_weight,
    }
    return tuple(weights), tuple(accumulate(weights.values()))


def _draw_card(run: Position) -> Item:
    sets, sums = _odds_of_sets(run.vouchers, run.deck.spectral_weight)
    set_ = sets[bisect_left(sums, run.rng.roll(f"cdt{run.ante}") * sums[-1])]
    illusion = "v_illusion" in run.vouchers
    enhanced = illusion and run.rng.roll("illusion") > 0.6  # rolled whatever the card turns out to be
    if set_ == "JOKER":
        return pools.draw_joker(run, "sho", offered_in="shop")
    if set_ != "CARD":
        return pools.draw_consumable(run, set_, "sho")
    if run.switch("shop_card") == "front":
        front = run.rng.pick(f"frontsho{run.ante}", FRONTS)
    else:
        front = f"{run.rng.pick(f'sccsuitsho{run.ante}', 'SHDC')}_{run.rng.pick(f'sccranksho{run.ante}', RANKS)}"
    card = PlayingCard(run.new_id(), front, pools.draw_enhancement(run, "sho") if enhanced else None)
    if illusion and run.rng.roll("illusion") > 0.8:
        card.edition = pools.draw_sure_edition(run, "illusion")
    return card


def _draw_pack(run: Position) -> Booster:
    key = _FIRST_PACK
    if run.first_pack_stocked:
        key = _PACK_KEYS[bisect_left(_PACK_WEIGHTS, run.rng.roll(f"shop_pack{run.ante}") * _PACK_WEIGHTS[-1])]
    run.first_pack_stocked = True
    pack = Booster(run.new_id(), PACK_ARTWORKS[key].key)
    pack.artwork = int(key[-1])
    return pack


def _apply_tags(run: Position, effects: _TagEffects) -> None:
    for effect in effects:
        run.before_late_effect()
        effect()


def _reroll_from_zero(run: Position) -> None:
    run.rerolls_from_zero = True
    update_reroll_cost(run)


def _add_voucher(run: Position, shop: Stock) -> None:
    shop.vouchers.append(Item(run.new_id(), pools.draw_voucher(run, "Voucher_fromtag")))


def _make_free(*items: Item) -> None:
    for item in items:
        item.free = True


def _give_edition(joker: Item, edition: str) -> None:
    joker.edition, joker.free = edition, True


def update_reroll_cost(run: Position) -> None:
    """Work out what the next reroll costs."""
    base = 0 if run.rerolls_from_zero else run.limits.reroll_cost
    run.round.reroll_cost = 0 if run.round.free_rerolls else base + run.round.paid_rerolls


def change_free_rerolls(run: Position, change: int) -> None:
    """Add or take away free rerolls, as Chaos the Clown does."""
    run.round.free_rerolls = max(0, run.round.free_rerolls + change)
    update_reroll_cost(run)


def _pay_for_reroll(run: Position) -> None:
    """Charge for a reroll. A free one does not raise the price."""
    run.money -= run.round.reroll_cost
    run.round.paid_rerolls += not run.round.free_rerolls
    change_free_rerolls(run, -1)
