"""Jokers, consumables, vouchers and hand levels change only for a cause."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from shared_scoring.catalog.consumables import CONSUMABLES, PLANET, SPECTRAL, TAROT
from shared_scoring.catalog.items import pricing
from shared_scoring.catalog.jokers import COMMON, JOKERS, LEGENDARY, RARE, UNCOMMON
from shared_scoring.catalog.shop import REQUIRES, VOUCHERS
from shared_scoring.checks.findings import Code, Impossible, between
from shared_scoring.checks.step import IDLE, Step, newly_shown
from shared_scoring.phases import PACK
from shared_scoring.transcript.facts import FACE_DOWN, CardFacts, Cards, show

_ANY_NUMBER = 1_000
_EXPIRE = ("j_ice_cream", "j_selzer", "j_ramen")
_EXPIRE_WITH_ROUND = ("j_gros_michel", "j_cavendish", "j_popcorn", "j_turtle_bean", "j_mr_bones")
_GIVE_EDITION = ("c_wheel_of_fortune", "c_ectoplasm", "c_hex")

_MOVES_GOODS = frozenset({"shop_buy", "shop_sell", "use_consumable", "pack_pick"})


class Cause(NamedTuple):
    """Something besides buying, selling and using that explains up to `limit` cards that it `fits`."""

    limit: int
    fits: Callable[[CardFacts], bool]


def check_jokers(step: Step) -> None:
    """Check that every joker gained, lost, moved or altered has a cause."""
    before, after = step.before.jokers, step.after.jokers
    if before == after and step.tool not in _MOVES_GOODS and step.tool != "rearrange_jokers":
        return
    if FACE_DOWN in before or FACE_DOWN in after:
        _check_face_down_jokers(step)
        return
    wanted = _own_doing(step, before, "rearrange_jokers", step.act.joker)
    if (taken := step.bought or step.picked) and taken.key in JOKERS:
        kept = sum(slots for key, slots in step.ledger.kept_slots.items() if step.held(key))
        _check_room(step, "jokers", before, taken, step.limits.joker_slots + kept)
        wanted.append(taken)
    gone, new = _compare(wanted, after)
    _explain(step, "jokers_changed", "gone", gone, _recent(step, jokers_destroyed))
    _check_late_gains(step, "jokers_changed", new, jokers_made, step.ledger.tag_jokers)
    _explain(step, "jokers_changed", "gained", new, [*_recent(step, jokers_made), tag_jokers(step)])
    if gone or new or (step.after.blind and step.after.blind.name == "Amber Acorn"):
        return
    if (used := step.used) and used.key == "c_ankh":  # the copy of one joker can stand in for a like one destroyed
        return
    _check_order(step, "jokers_changed", wanted, after)
    for old, joker in zip(wanted, after, strict=True):
        if (old.edition, old.eternal, old.rental) != (joker.edition, joker.eternal, joker.rental):
            _check_alteration(step, old, joker)


def check_consumables(step: Step) -> None:
    """Check that every consumable gained, lost or moved has a cause."""
    before, after = step.before.consumables, step.after.consumables
    if before == after and step.tool not in _MOVES_GOODS and step.tool != "rearrange_consumables":
        return
    wanted = _own_doing(step, before, "rearrange_consumables", step.act.consumable)
    if (bought := step.bought) and bought.key in CONSUMABLES:
        _check_room(step, "consumables", before, bought, step.limits.consumable_slots)
        wanted.append(bought)
    gone, new = _compare(wanted, after)
    _explain(step, "consumables_changed", "gone", gone, [])
    _check_late_gains(step, "consumables_changed", new, consumables_made)
    _explain(step, "consumables_changed", "gained", new, _recent(step, consumables_made))
    if not new:
        _check_order(step, "consumables_changed", wanted, after)


def check_vouchers(step: Step) -> None:
    """Check that a voucher is gained only by buying it, and an upgrade only after its base."""
    wanted = step.before.vouchers
    if (bought := step.bought) and bought.key in VOUCHERS:
        if bought.key in REQUIRES and REQUIRES[bought.key] not in wanted:
            raise Impossible("vouchers_changed", f"owned before {bought.key}", REQUIRES[bought.key], show(wanted))
        wanted = tuple(sorted({*wanted, bought.key}))
    if step.after.vouchers != wanted:
        raise Impossible("vouchers_changed", "used_vouchers", show(wanted), show(step.after.vouchers))


def check_levels(step: Step) -> None:
    """Check that a poker hand's level changes only for a cause."""
    used = step.used
    if step.before.levels is step.after.levels and not used:
        return
    levels = {level.hand: level.level for level in step.before.levels}
    spare = step.ledger.tag_levels
    spare += step.acting("j_space") if step.tool == "play_hand" else 0
    spare += step.acting("j_burnt") if step.tool == "discard" or step.against("The Hook") else 0
    lowered = int(step.tool == "play_hand" and step.against("The Arm"))
    for level in step.after.levels:
        if level.hand not in levels:  # a secret hand, shown for the first time
            continue
        wanted = levels[level.hand] + bool(used and (used.hand == level.hand or used.key == "c_black_hole"))
        if not wanted - lowered <= level.level <= wanted + spare:
            subject = f"the level of {level.hand}"
            raise Impossible("level_changed", subject, between(wanted - lowered, wanted + spare), level.level)
        spare -= max(0, level.level - wanted)
        lowered -= max(0, wanted - level.level)


def slots_kept_after_copy(step: Step) -> dict[str, int]:
    """Return, by key, the most slots that jokers can hold after one is copied.

    Any joker in play may be the one copied. A copy keeps a Negative edition's slot, and those kept before.
    """
    kept, hidden = step.ledger.kept_slots, FACE_DOWN in step.jokers
    jokers = [joker for joker in step.jokers if joker is not FACE_DOWN]
    negative = {j.key for j in jokers if hidden or j.edition == "NEGATIVE" or _may_hide(step, j, "NEGATIVE")}
    return {joker.key: 2 * kept.get(joker.key, 0) + (joker.key in negative) for joker in jokers}


def _own_doing(step: Step, row: Cards, rearrange: str, removed: int | None) -> list[CardFacts]:
    """Return the row once the move has reordered it, or sold or used one of its cards."""
    if step.tool == rearrange:
        return [row[index] for index in step.act.order]
    return [card for index, card in enumerate(row) if index != removed]


def _compare(wanted: Sequence[CardFacts], seen: Cards) -> tuple[list[CardFacts], list[CardFacts]]:
    """Return the cards that are gone and those that are new, by key."""
    if [card.key for card in wanted] == [card.key for card in seen]:
        return [], []
    return list(newly_shown(seen, wanted)), list(newly_shown(wanted, seen))


def _recent(step: Step, find: Callable[[Step], Iterator[Cause]]) -> Iterator[Cause]:
    """Yield the causes of this move and the previous one, since a reply can come before an effect lands."""
    yield from find(step)
    if step.ledger.previous:
        yield from find(step.ledger.previous)


def _check_late_gains(
    step: Step, code: Code, new: list[CardFacts], find: Callable[[Step], Iterator[Cause]], owed: int = 0
) -> None:
    """Check that a cause is spent only once, however many refused moves follow it."""
    if new and step.act is IDLE and (previous := step.ledger.previous):
        area = code.removesuffix("_changed")
        most = len(getattr(previous.before, area)) + (previous.tool in ("shop_buy", "pack_pick")) + owed
        most += sum(cause.limit for cause in _recent(step, find))
        if (held := len(getattr(step.after, area))) > most:
            raise Impossible(code, f"the number of {area}", f"at most {most}", held)


def _explain(step: Step, code: Code, how: str, cards: list[CardFacts], found: Iterable[Cause]) -> None:
    for cause in found if cards else ():
        fitting = [card for card in cards if cause.fits(card)]
        cards = [card for card in cards if not cause.fits(card)] + fitting[cause.limit :]
    if cards:
        subject = f"{code.removesuffix('_changed')} {how} without a cause on {step.tool}"
        raise Impossible(code, subject, "none", show(card.key for card in cards))


def _check_order(step: Step, code: Code, wanted: list[CardFacts], seen: Cards) -> None:
    if [card.key for card in wanted] != [card.key for card in seen]:
        # One that is destroyed as another like it is made has, in effect, moved to the end.
        if code == "jokers_changed" and any(cause.limit for cause in _recent(step, jokers_made)):
            return
        raise Impossible(code, f"the order after {step.tool}", show(card.key for card in wanted), show(seen))


def _check_alteration(step: Step, old: CardFacts, new: CardFacts) -> None:
    recent = [each.used for each in (step, step.ledger.previous) if each]
    if any(cause.limit for cause in _recent(step, jokers_made)):
        return
    if (old.eternal, old.rental) == (new.eternal, new.rental):
        given = any(used and used.key in _GIVE_EDITION for used in recent)
        if old.edition is None and (given or (step.ledger.shop_tags and old is step.bought)):
            return
        offered = old is (step.bought or step.picked)
        if _may_hide(step, new, old.edition) or _may_hide(step, old, new.edition, offered=offered):
            step.breach(Impossible("jokers_changed", f"the edition of {old.key}", old, new), confirmed=False)
            return
    raise Impossible("jokers_changed", f"{old.key} after {step.tool}", old, new)


def _check_face_down_jokers(step: Step) -> None:
    """Check that only Amber Acorn hides jokers, and that they are the same when it turns them up again."""
    before, after = step.before.jokers, step.after.jokers
    boss = step.after.blind.name if step.tool == "select_blind" and step.after.blind else step.ledger.blind_name
    if boss != "Amber Acorn":
        raise Impossible("jokers_changed", "face-down jokers", "only against Amber Acorn", f"them against {boss}")
    made = sum(cause.limit for cause in _recent(step, jokers_made)) + step.ledger.tag_jokers
    most = len(before) + made - (step.tool == "shop_sell" and step.act.joker is not None)
    if len(after) > most:
        raise Impossible("jokers_changed", "the number of jokers", f"at most {most}", len(after))
    new = newly_shown(step.jokers, after)
    if len(new) > made:
        raise Impossible("jokers_changed", f"jokers gained without a cause on {step.tool}", "none", show(new))


def _check_room(step: Step, name: str, row: Cards, card: CardFacts, slots: int) -> None:
    taken = sum(other.edition != "NEGATIVE" for other in row)
    if taken >= slots and card.edition != "NEGATIVE" and not step.ledger.shop_tags:
        finding = Impossible("no_room", f"{name} held before taking {card.key}", f"under {slots}", taken)
        hidden = sum(_may_hide(step, other, "NEGATIVE") for other in row)
        last: Cards = getattr(step.after, name)[-1:]
        fits = taken - hidden < slots or any(
            new.key == card.key and (new.edition == "NEGATIVE" or _may_hide(step, new, "NEGATIVE")) for new in last
        )
        step.breach(finding, confirmed=step.ledger.deck == "RED" and not fits)


def _may_hide(step: Step, card: CardFacts, edition: str | None, *, offered: bool = False) -> bool:
    """Tell whether a card may have this edition unreported, as balatrobot is said to leave one out at times.

    The card's price, if it has one, still includes it.
    """
    if card.edition or not edition:
        return False
    prices = pricing(step.limits.discount, False)
    if offered:
        return card.price in (0, prices.to_buy(card.key, edition, card.rental, free=False))
    return card.price >= prices.to_sell(card.key, edition, card.rental, gained=0)


def _any(card: CardFacts) -> bool:
    return True


def _rarity(*rarities: int) -> Callable[[CardFacts], bool]:
    return lambda card: JOKERS[card.key].rarity in rarities


def _set(*sets: str) -> Callable[[CardFacts], bool]:
    return lambda card: CONSUMABLES[card.key].set in sets


def _one_of(cards: tuple[CardFacts, ...]) -> Callable[[CardFacts], bool]:
    keys = {card.key for card in cards}
    return lambda card: card.key in keys


_MAKES_JOKER = {
    "c_judgement": Cause(1, _rarity(COMMON, UNCOMMON, RARE)),
    "c_wraith": Cause(1, _rarity(RARE)),
    "c_soul": Cause(1, _rarity(LEGENDARY)),
}
_MAKES_CONSUMABLE = {
    "c_fool": Cause(1, _set(TAROT, PLANET)),
    "c_high_priestess": Cause(2, _set(PLANET)),
    "c_emperor": Cause(2, _set(TAROT)),
}


def copies_a_joker(step: Step) -> bool:
    """Tell whether the step uses Ankh or may sell Invisible Joker."""
    return bool((used := step.used) and used.key == "c_ankh") or step.may_have_sold("j_invisible")


def jokers_made(step: Step) -> Iterator[Cause]:
    """Yield what can have created a joker in this step."""
    key = used.key if (used := step.used) else None
    if key in _MAKES_JOKER:
        yield _MAKES_JOKER[key]
    if copies_a_joker(step):
        yield Cause(1, _one_of(step.jokers))
    if step.tool == "select_blind":
        yield Cause(2 * step.acting("j_riff_raff"), _rarity(COMMON))


def tag_jokers(step: Step) -> Cause:
    """Return the cause for the jokers that Top-up Tags still owe."""
    return Cause(step.ledger.tag_jokers, _rarity(COMMON))


def jokers_destroyed(step: Step) -> Iterator[Cause]:
    """Yield what can have destroyed a joker in this step."""
    if (used := step.used) and used.key in ("c_ankh", "c_hex"):
        yield Cause(_ANY_NUMBER, _any)
    if step.tool == "select_blind":
        yield Cause(step.held("j_madness", "j_ceremonial"), _any)
    if step.tool in ("play_hand", "discard"):
        yield Cause(_ANY_NUMBER, lambda card: card.key in _EXPIRE)
    if step.ends_round:
        yield Cause(_ANY_NUMBER, lambda card: card.key in _EXPIRE_WITH_ROUND)


def consumables_made(step: Step) -> Iterator[Cause]:
    """Yield what can have created a consumable in this step."""
    if (used := step.used) and used.key in _MAKES_CONSUMABLE:
        yield _MAKES_CONSUMABLE[used.key]
    if step.tool == "select_blind":
        yield Cause(step.acting("j_cartomancer"), _set(TAROT))
    if step.tool == "play_hand":
        yield Cause(_ANY_NUMBER * step.held("j_8_ball") + step.acting("j_superposition", "j_vagabond"), _set(TAROT))
        yield Cause(step.acting("j_seance", "j_sixth_sense"), _set(SPECTRAL))
    if step.tool == "discard" or (step.tool == "play_hand" and step.against("The Hook")):
        yield Cause(_sealed(step, "PURPLE"), _set(TAROT))
    if step.ends_round:
        yield Cause(_ANY_NUMBER * _sealed(step, "BLUE"), _set(PLANET))
    if step.after.phase == PACK or step.tool == "skip_blind":
        yield Cause(step.acting("j_hallucination"), _set(TAROT))
    if step.tool == "next_round":
        yield Cause(step.acting("j_perkeo"), _one_of(step.before.consumables))


def _sealed(step: Step, seal: str) -> int:
    return sum(card.seal == seal or card is FACE_DOWN for card in step.before.hand)
