"""The cards in hand: those not chosen stay, and no more arrive than there is room for."""

from collections import Counter

from shared_scoring.catalog.blinds import JUGGLE_HAND_SIZE
from shared_scoring.catalog.cards import MAX_SELECTED
from shared_scoring.checks.findings import Impossible
from shared_scoring.checks.step import Step
from shared_scoring.phases import GAME_OVER, HAND, PACK
from shared_scoring.transcript.facts import FACE_DOWN, CardFacts, show

# The most that a joker adds to the hand size.
_WIDENS = {"j_juggler": 1, "j_troubadour": 2, "j_turtle_bean": 5}
CHANGE_HAND_SIZE = (*_WIDENS, "j_stuntman", "j_merry_andy")
# Cards that a consumable takes from the hand at random, and cards that it adds.
_TAKES = {"c_familiar": 1, "c_grim": 1, "c_incantation": 1, "c_immolate": 5}
_ADDS = {"c_familiar": 3, "c_grim": 2, "c_incantation": 4, "c_cryptid": 2}
_CHANGES_EVERY_CARD = ("c_sigil", "c_ouija")
# Cards that a boss takes besides those chosen, on a play and on a discard.
_BOSS_TAKES = {("The Hook", "play_hand"): 2, ("Cerulean Bell", "play_hand"): 1, ("Cerulean Bell", "discard"): 1}
_SERPENT_DRAW = 3
# Jokers that add playing cards or alter them for good.
ALTER_THE_DECK = ("j_marble", "j_dna", "j_certificate", "j_midas_mask", "j_hiker", "j_trading", "j_sixth_sense")


def check_hand(step: Step) -> None:
    """Check which cards stayed in the hand, and which arrived."""
    before, after = step.before, step.after
    if after.phase not in (HAND, GAME_OVER):
        if after.phase == PACK and step.tool == "rearrange_hand":
            _check_order(step)
        return
    if before.phase != HAND:
        _check_arrivals(step, kept=[])
    elif step.tool == "rearrange_hand":
        _check_order(step)
    elif after.hand != before.hand or step.tool in ("play_hand", "discard"):
        _check_arrivals(step, _check_kept(step))


def _face(card: CardFacts) -> tuple[str | None, ...]:
    """Return what identifies a card, less its edition, which balatrobot is reported to leave out at times."""
    return card.key, card.enhancement, card.seal


def _check_order(step: Step) -> None:
    wanted = [step.before.hand[index] for index in step.act.order]
    if [card.key for card in step.after.hand[: len(wanted)]] != [card.key for card in wanted]:
        if len(step.after.hand) > len(wanted):  # a late draw sorted it again
            return
        raise Impossible("hand_changed", "the hand once rearranged", show(wanted), show(step.after.hand))


def _check_kept(step: Step) -> list[CardFacts]:
    """Check that the cards that were not chosen stayed, and return them."""
    used = step.used
    aimed = step.tool in ("play_hand", "discard") or (used and used.targets)
    chosen = step.act.cards if aimed else ()
    kept = [card for index, card in enumerate(step.before.hand) if index not in chosen]
    arrived, gone = Counter(step.after.hand), []
    for card in kept:
        if arrived[card]:
            arrived[card] -= 1
        else:
            gone.append(card)
    if not gone or (used and used.key in _CHANGES_EVERY_CARD):
        return kept

    # A card's debuff can change, and a face-down card is turned up when its boss is disabled.
    missing = (Counter(map(_face, gone)) - Counter(map(_face, arrived.elements()))).total()
    allowed = _BOSS_TAKES.get((step.ledger.blind_name, step.tool), 0) + (_TAKES.get(used.key, 0) if used else 0)
    if step.boss_may_be_disabled or step.after.phase == GAME_OVER:
        allowed += gone.count(FACE_DOWN)
    if missing > allowed:
        raise Impossible("hand_changed", "cards that were not chosen", f"{show(gone)} to stay", show(step.after.hand))
    return kept


def _check_arrivals(step: Step, kept: list[CardFacts]) -> None:
    after, ledger, used = step.after, step.ledger, step.used
    if after.phase == HAND and not after.hand and ledger.plain_deck:
        raise Impossible("hand_changed", "cards in hand", "1 or more", 0)
    if len(after.hand) > step.limits.hand_size:
        widened = sum(_WIDENS.get(joker.key, 0) for joker in step.jokers + after.jokers)
        size = step.limits.hand_size + widened + ledger.juggle_tags * JUGGLE_HAND_SIZE
        most = max(size, len(step.before.hand) if used else len(kept)) + step.acting("j_certificate", "j_dna")
        most += 0 if used else len(step.act.cards) - len(set(step.act.cards))  # a card named twice stays
        most += _ADDS.get(used.key, 0) if used else _SERPENT_DRAW * step.against("The Serpent")
        if len(after.hand) > most:
            finding = Impossible("hand_changed", "cards in hand", f"at most {most}", len(after.hand))
            step.breach(finding, confirmed=ledger.deck != "PAINTED" and not ledger.pack_tags)
    if ledger.plain_deck:
        _check_plain_cards(step, kept)


def _check_plain_cards(step: Step, kept: list[CardFacts]) -> None:
    """Check that an unaltered deck deals only plain cards, and each at most once a round."""
    if FACE_DOWN in step.before.hand and step.boss_may_be_disabled:
        return
    staying = {card.key for card in kept}
    if step.against("Cerulean Bell") and len(step.act.cards) == MAX_SELECTED:  # its card can displace a chosen one
        staying |= {card.key for card in step.chosen}
    gone = step.ledger.dealt - staying if step.before.phase == HAND else set()
    for card in step.after.hand:
        if card is FACE_DOWN:
            continue
        if card.enhancement or card.edition or card.seal:
            raise Impossible("hand_changed", "a card of an unaltered deck", card.key, card)
        if card.key in gone and len(set(step.act.cards)) == len(step.act.cards):
            raise Impossible("duplicate_card", "a card of an unaltered deck", "dealt once a round", f"{card.key} again")
        gone.add(card.key)
