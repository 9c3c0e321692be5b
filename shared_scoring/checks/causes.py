"""What can create, destroy or alter a joker or a consumable, apart from buying, selling and using it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from shared_scoring.catalog.consumables import CONSUMABLES, PLANET, SPECTRAL, TAROT
from shared_scoring.catalog.jokers import COMMON, JOKERS, LEGENDARY, RARE, UNCOMMON
from shared_scoring.checks.step import Step
from shared_scoring.phases import PACK
from shared_scoring.transcript.facts import FACE_DOWN, CardFacts

_ANY_NUMBER = 1_000


class Cause(NamedTuple):
    """Explains up to `limit` cards that it `fits`."""

    limit: int
    fits: Callable[[CardFacts], bool]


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
_EXPIRE = ("j_ice_cream", "j_selzer", "j_ramen")
_EXPIRE_WITH_ROUND = ("j_gros_michel", "j_cavendish", "j_popcorn", "j_turtle_bean", "j_mr_bones")
GIVE_EDITION = ("c_wheel_of_fortune", "c_ectoplasm", "c_hex")


def copies_a_joker(step: Step) -> bool:
    return bool((used := step.used) and used.key == "c_ankh") or step.may_have_sold("j_invisible")


def jokers_made(step: Step) -> Iterator[Cause]:
    key = used.key if (used := step.used) else None
    if key in _MAKES_JOKER:
        yield _MAKES_JOKER[key]
    if copies_a_joker(step):
        yield Cause(1, _one_of(step.jokers))
    if step.tool == "select_blind":
        yield Cause(2 * step.acting("j_riff_raff"), _rarity(COMMON))


def tag_jokers(step: Step) -> Cause:
    return Cause(step.ledger.tag_jokers, _rarity(COMMON))


def jokers_destroyed(step: Step) -> Iterator[Cause]:
    if (used := step.used) and used.key in ("c_ankh", "c_hex"):
        yield Cause(_ANY_NUMBER, _any)
    if step.tool == "select_blind":
        yield Cause(step.held("j_madness", "j_ceremonial"), _any)
    if step.tool in ("play_hand", "discard"):
        yield Cause(_ANY_NUMBER, lambda card: card.key in _EXPIRE)
    if step.ends_round:
        yield Cause(_ANY_NUMBER, lambda card: card.key in _EXPIRE_WITH_ROUND)


def consumables_made(step: Step) -> Iterator[Cause]:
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
