"""What the game's screen tells of the things in view, and balatrobot's state does not."""

from msgspec import Struct

from shared_scoring.actions import Act
from shared_scoring.catalog.cards import HANDS
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.items import CREDIT
from shared_scoring.catalog.jokers import COMMON, JOKERS, LEGENDARY, RARE, UNCOMMON
from shared_scoring.transcript.schema import Card, State


class PlanetGain(Struct, frozen=True):
    """The poker hand that a Planet levels, and the chips and mult that it adds."""

    hand: str
    chips: int
    mult: int


_RARITY_NAMES = {COMMON: "common", UNCOMMON: "uncommon", RARE: "rare", LEGENDARY: "legendary"}
RARITIES = {key: _RARITY_NAMES[joker.rarity] for key, joker in JOKERS.items()}
PLANETS = {
    key: PlanetGain(kind.hand, HANDS[kind.hand].level_chips, HANDS[kind.hand].level_mult)
    for key, kind in CONSUMABLES.items()
    if kind.hand
}


def things_in(state: State) -> tuple[Card, ...]:
    """Return every card in view that may be a joker or a consumable."""
    on_offer = (*(state.shop.cards if state.shop else ()), *(state.pack.cards if state.pack else ()))
    return (*state.jokers, *state.consumables, *on_offer)


def can_pay(state: State, act: Act) -> bool:
    """Tell whether the money covers a move whose indices exist."""
    if not state.shop or act.tool not in ("shop_buy", "shop_reroll"):
        return True
    shelves = ((state.shop.cards, act.card), (state.shop.vouchers, act.voucher), (state.shop.packs, act.pack))
    price = next((shelf[index].buy_cost for shelf, index in shelves if index is not None), state.reroll_cost)
    credit = CREDIT * sum(joker.key == "j_credit_card" and not joker.debuff for joker in state.jokers)
    return price <= max(0, state.money + credit)


def available_actions(state: State) -> tuple[str, ...]:
    """Return the legal actions, less those that have nothing to act on."""
    has_object = {
        "shop_sell": state.consumables or any(not joker.eternal for joker in state.jokers),
        "use_consumable": state.consumables,
        "shop_buy": not state.shop or state.shop.cards or state.shop.vouchers or state.shop.packs,
        "rearrange_jokers": len(state.jokers) > 1,
        "rearrange_consumables": len(state.consumables) > 1,
        "rearrange_hand": len(state.hand_cards) > 1,
    }
    return tuple([name for name in state.legal_actions if has_object.get(name, True)])
