"""What each Tarot, Planet and Spectral card does."""

from collections.abc import Callable, Sequence

from shared_scoring.catalog.cards import ENHANCEMENTS, FACE_RANKS, RANKS, SUITS
from shared_scoring.catalog.consumables import (
    CONSUMABLES,
    HERMIT_LIMIT,
    IMMOLATE_DOLLARS,
    PLANET,
    SPECTRAL,
    TAROT,
    TEMPERANCE_LIMIT,
)
from shared_scoring.catalog.jokers import LEGENDARY, RARE
from shared_scoring.game import deck, inventory, pools
from shared_scoring.game.cards import Item, PlayingCard
from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position

Targets = list[PlayingCard]  # in hand order
Effect = Callable[[Position, Targets], None]


def use(run: Position, card: Item, targets: Targets) -> None:
    """Apply a consumable that has left its slot or pack. Its key stays in use until its effect is over."""
    kind = CONSUMABLES[card.key]
    run.tarots_used += kind.set == TAROT
    if kind.hand:
        run.levels[kind.hand] += 1
        run.planets_used.add(kind.key)
        for joker in run.acting("on_planet_used"):
            joker.on_planet_used()
    else:
        EFFECTS[kind.key](run, targets)
    if kind.set != SPECTRAL:
        run.last_consumable = kind.key
    pools.release(run, card)


def _enhance(enhancement: str) -> Effect:
    def effect(run: Position, targets: Targets) -> None:
        for card in targets:
            deck.enhance(run, card, enhancement)

    return effect


def _give_suit(suit: str) -> Effect:
    def effect(run: Position, targets: Targets) -> None:
        for card in targets:
            deck.change_card(run, card, suit=suit)

    return effect


def _give_seal(seal: str) -> Effect:
    def effect(run: Position, targets: Targets) -> None:
        targets[0].seal = seal

    return effect


def _make_two(set_: str, source: str) -> Effect:
    def effect(run: Position, targets: Targets) -> None:
        for _ in range(min(2, run.consumable_room)):
            run.consumables.append(pools.draw_consumable(run, set_, source))

    return effect


def _make_joker(source: str, rarity: int | None) -> Effect:
    """Return an effect that adds a joker without looking for room, so that from a pack it can pass the limit."""
    return lambda run, targets: inventory.add_joker(run, pools.draw_joker(run, source, rarity))


def _spectral_suit(run: Position, stream: str) -> str:
    return run.rng.pick(stream, SUITS if run.switch("spectral") == "suit_first" else "SHDC")


def _spectral_front(run: Position, stream: str, ranks: Sequence[str]) -> str:
    suit = _spectral_suit(run, stream) if run.switch("spectral") == "suit_first" else None
    rank = run.rng.pick(stream, ranks) if len(ranks) > 1 else ranks[0]
    return f"{suit or _spectral_suit(run, stream)}_{rank}"


def _trade_for(count: int, stream: str, ranks: Sequence[str]) -> Effect:
    def effect(run: Position, targets: Targets) -> None:
        if run.hand:
            deck.destroy(run, [run.rng.pick_card("random_destroy", run.hand)], by_spectral=True)
        enhancements, cards = [name for name in ENHANCEMENTS if name != "STONE"], []
        for _ in range(count):
            front = _spectral_front(run, stream, ranks)
            cards.append(PlayingCard(run.new_id(), front, run.rng.pick("spe_card", enhancements)))
        deck.add_to_hand(run, cards)

    return effect


def _fool(run: Position, targets: Targets) -> None:
    if run.last_consumable and run.consumable_room > 0:
        run.consumables.append(pools.make_consumable(run, run.last_consumable))


def _hermit(run: Position, targets: Targets) -> None:
    run.money += max(0, min(run.money, HERMIT_LIMIT))


def _temperance(run: Position, targets: Targets) -> None:
    run.money += min(sum(map(run.sell_value, run.jokers)), TEMPERANCE_LIMIT)


def _strength(run: Position, targets: Targets) -> None:
    for card in targets:
        deck.change_card(run, card, rank=RANKS[(RANKS.index(card.printed_rank) + 1) % len(RANKS)])


def _death(run: Position, targets: Targets) -> None:
    left, right = targets
    left.become(right)


def _plain_jokers(run: Position) -> list[Joker]:
    return [joker for joker in run.jokers if not joker.edition]


def _wheel_of_fortune(run: Position, targets: Targets) -> None:
    if run.chance("wheel_of_fortune", 4) and (plain := _plain_jokers(run)):
        joker = run.rng.pick_card("wheel_of_fortune", plain)
        inventory.give_edition(joker, pools.draw_sure_edition(run, "wheel_of_fortune"))


def _aura(run: Position, targets: Targets) -> None:
    targets[0].edition = pools.draw_sure_edition(run, "aura")


def _wraith(run: Position, targets: Targets) -> None:
    _make_joker("wra", RARE)(run, targets)
    run.money = 0


def _sigil(run: Position, targets: Targets) -> None:
    _give_suit(_spectral_suit(run, "sigil"))(run, run.hand)


def _ouija(run: Position, targets: Targets) -> None:
    rank = run.rng.pick("ouija", RANKS)
    for card in run.hand:
        deck.change_card(run, card, rank=rank)
    run.hand_size_lost += 1


def _ectoplasm(run: Position, targets: Targets) -> None:
    if plain := _plain_jokers(run):
        inventory.give_edition(run.rng.pick_card("ectoplasm", plain), "NEGATIVE")
        run.ectoplasms += 1
        run.hand_size_lost += run.ectoplasms


def _immolate(run: Position, targets: Targets) -> None:
    deck.destroy(run, run.rng.shuffled("immolate", run.hand)[:5], by_spectral=True)
    run.money += IMMOLATE_DOLLARS


def _destroy_other_jokers(run: Position, spared: Joker) -> None:
    for joker in [joker for joker in run.jokers if joker is not spared and not joker.eternal]:
        inventory.remove_joker(run, joker)


def _ankh(run: Position, targets: Targets) -> None:
    if run.jokers:
        chosen = run.rng.pick_card("ankh_choice", run.jokers)
        _destroy_other_jokers(run, chosen)
        inventory.add_joker(run, inventory.copy_joker(run, chosen))


def _hex(run: Position, targets: Targets) -> None:
    if plain := _plain_jokers(run):
        chosen = run.rng.pick_card("hex", plain)
        inventory.give_edition(chosen, "POLYCHROME")
        _destroy_other_jokers(run, chosen)


def _cryptid(run: Position, targets: Targets) -> None:
    deck.add_to_hand(run, [deck.copy_card(run, targets[0]) for _ in range(2)])


def _black_hole(run: Position, targets: Targets) -> None:
    for name in run.levels:
        run.levels[name] += 1


EFFECTS: dict[str, Effect] = {
    "c_fool": _fool,
    "c_magician": _enhance("LUCKY"),
    "c_high_priestess": _make_two(PLANET, "pri"),
    "c_empress": _enhance("MULT"),
    "c_emperor": _make_two(TAROT, "emp"),
    "c_heirophant": _enhance("BONUS"),
    "c_lovers": _enhance("WILD"),
    "c_chariot": _enhance("STEEL"),
    "c_justice": _enhance("GLASS"),
    "c_hermit": _hermit,
    "c_wheel_of_fortune": _wheel_of_fortune,
    "c_strength": _strength,
    "c_hanged_man": deck.destroy,
    "c_death": _death,
    "c_temperance": _temperance,
    "c_devil": _enhance("GOLD"),
    "c_tower": _enhance("STONE"),
    "c_star": _give_suit("D"),
    "c_moon": _give_suit("C"),
    "c_sun": _give_suit("H"),
    "c_judgement": _make_joker("jud", None),
    "c_world": _give_suit("S"),
    "c_familiar": _trade_for(3, "familiar_create", FACE_RANKS),
    "c_grim": _trade_for(2, "grim_create", "A"),
    "c_incantation": _trade_for(4, "incantation_create", "23456789T"),
    "c_talisman": _give_seal("GOLD"),
    "c_aura": _aura,
    "c_wraith": _wraith,
    "c_sigil": _sigil,
    "c_ouija": _ouija,
    "c_ectoplasm": _ectoplasm,
    "c_immolate": _immolate,
    "c_ankh": _ankh,
    "c_deja_vu": _give_seal("RED"),
    "c_hex": _hex,
    "c_trance": _give_seal("BLUE"),
    "c_medium": _give_seal("PURPLE"),
    "c_cryptid": _cryptid,
    "c_soul": _make_joker("sou", LEGENDARY),
    "c_black_hole": _black_hole,
}
