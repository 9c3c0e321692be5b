"""One (state, move, next state), with what the checks remember of the game before it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from shared_scoring.actions import Act
from shared_scoring.catalog.blinds import BOSS_STAGE, SELECT, UPCOMING
from shared_scoring.catalog.cards import FACE_DOWN_KEY
from shared_scoring.catalog.consumables import CONSUMABLES, ConsumableKind
from shared_scoring.catalog.decks import Allowances, limits
from shared_scoring.checks.findings import Impossible
from shared_scoring.phases import GAME_OVER, HAND, ROUND_EVAL
from shared_scoring.transcript.facts import FACE_DOWN, CardFacts, Cards, Facts

# A move that was refused, or that only looked. The effects of earlier moves can still land during it.
IDLE = Act("idle")
# A purchase, use or pick from a state that was never seen, so it may have been of any card.
UNSEEN = Act("unseen")
# A sale from a state that was never seen, so it may have been of any joker.
UNSEEN_SALE = Act("unseen sale")
COPIERS = ("j_blueprint", "j_brainstorm")


def newly_shown(old: Iterable[CardFacts], now: Iterable[CardFacts]) -> Cards:
    """Return the face-up cards that `old` does not account for, by key."""
    spare, new = Counter(card.key for card in old), []
    for card in now:
        spare[card.key] -= 1
        if spare[card.key] < 0 and card is not FACE_DOWN:
            new.append(card)
    return tuple(new)


@dataclass(slots=True)
class Ledger:
    """The checks' memory of what no state shows. Where the states leave doubt, a figure here is an upper bound.

    `bookkeeping` keeps it, and explains how.
    """

    deck: str
    stake: str
    doubts: list[Impossible] = field(default_factory=list)  # breaches of rules that no recording confirms
    previous: "Step | None" = None  # the last move that did something; its effects may land late

    stage: int = 0
    statuses: tuple[str, ...] = (SELECT, UPCOMING, UPCOMING)
    shown_blinds: dict[str, tuple[str, str | None]] = field(default_factory=dict)  # name and tag, by type
    blind_name: str = ""  # of the blind in play, or last played
    boss_disabled: bool = False
    saved: bool = False  # the last blind was survived under its target
    bosses_beaten: int = 0
    hands_played: int = 0
    unused_discards: int = 0
    skips: int = 0

    jokers: Cards = ()  # as last seen face up
    value_gained: int = 0
    kept_slots: Mapping[str, int] = field(default_factory=dict)  # by key, what copies kept of a Negative edition
    plain_deck: bool = True  # nothing has yet added or altered a playing card
    dealt: set[str] = field(default_factory=set)  # this round

    last_payout: tuple[int, int] | None = None
    rerolls: int = 0
    reroll_bent: bool = False
    pack_from_shop: bool = False
    picks_left: int | None = None  # None where the pack was bought unseen
    stock: tuple[Cards, Cards, Cards] | None = None  # the shelves behind an open pack

    # Tags that are held, or whose effect has not been seen yet.
    double_tags: int = 0
    boss_tags: int = 0
    pack_tags: int = 0
    shop_tags: int = 0
    shop_tag_spent: bool = False
    juggle_tags: int = 0
    investment_tags: int = 0
    tag_money: int = 0
    tag_jokers: int = 0
    tag_levels: int = 0
    tag_picks: int = 0

    def copy(self) -> "Ledger":
        """Return a ledger that can go on separately, for another reading of the game."""
        copied = replace(self, doubts=list(self.doubts), shown_blinds=dict(self.shown_blinds), dealt=set(self.dealt))
        if step := self.previous:
            copied.previous = Step(step.before, step.act, step.after, copied)
            copied.previous.jokers = step.jokers
        return copied


class Step:
    """A state, a move and the next state, with the questions that checks ask of them."""

    __slots__ = ("act", "after", "before", "jokers", "ledger", "tool")

    def __init__(self, before: Facts, act: Act, after: Facts, ledger: Ledger) -> None:
        self.before, self.act, self.after, self.ledger, self.tool = before, act, after, ledger, act.tool
        # Amber Acorn hides the jokers, but they still act.
        self.jokers = before.jokers + ledger.jokers if FACE_DOWN in before.jokers else before.jokers
        if ledger.tag_jokers:  # a Top-up Tag's jokers can act before they have been seen
            self.jokers += newly_shown(self.jokers, after.jokers)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and (self.before, self.act) == (other.before, other.act)

    def held(self, *keys: str) -> int:
        """Count these jokers in play, debuffed or not."""
        count = 0
        for joker in self.jokers:
            count += joker.key in keys
        return count

    def acting(self, *keys: str) -> int:
        """Count these jokers in play, with every Blueprint and Brainstorm taken to be copying one."""
        held = self.held(*keys)
        return held and held + self.held(*COPIERS)

    def against(self, boss: str) -> bool:
        """Tell whether the move is made in a round against this boss."""
        return self.before.phase == HAND and self.ledger.blind_name == boss

    def breach(self, finding: Impossible, *, confirmed: bool) -> None:
        """Refuse on a rule that recordings confirm, and only flag on any other."""
        if confirmed:
            raise finding
        self.ledger.doubts.append(finding)

    @property
    def limits(self) -> Allowances:
        """The run's numbers, with the vouchers owned after the step."""
        return limits(self.ledger.deck, self.ledger.stake, self.after.vouchers)

    @property
    def ends_round(self) -> bool:
        return self.before.phase == HAND and self.after.phase in (ROUND_EVAL, GAME_OVER)

    @property
    def beats_boss(self) -> bool:
        return self.before.phase == HAND and self.after.phase == ROUND_EVAL and self.ledger.stage == BOSS_STAGE

    @property
    def chosen(self) -> list[CardFacts]:
        """The cards played or discarded."""
        return [self.before.hand[index] for index in set(self.act.cards)]

    @property
    def bought(self) -> CardFacts | None:
        """The card, voucher or pack that the move buys."""
        if self.tool != "shop_buy":
            return None
        act, before = self.act, self.before
        if act.card is not None:
            return before.shop_cards[act.card]
        return before.shop_vouchers[act.voucher] if act.voucher is not None else before.shop_packs[act.pack or 0]

    @property
    def sold(self) -> CardFacts | None:
        """The joker or consumable that the move sells."""
        if self.tool != "shop_sell":
            return None
        act, before = self.act, self.before
        return before.jokers[act.joker] if act.joker is not None else before.consumables[act.consumable or 0]

    @property
    def picked(self) -> CardFacts | None:
        """The card that the move takes from a pack."""
        return self.before.pack[self.act.card] if self.tool == "pack_pick" and self.act.card is not None else None

    @property
    def used(self) -> ConsumableKind | None:
        """The consumable that acts, from a slot or straight from a pack."""
        card = self.before.consumables[self.act.consumable or 0] if self.tool == "use_consumable" else self.picked
        return CONSUMABLES.get(card.key) if card else None

    def may_have_sold(self, *keys: str) -> bool:
        """Tell whether the move may have sold one of these jokers, or a copier of one, which acts the same."""
        if self.act is UNSEEN_SALE:
            return self.held(*keys) > 0
        if self.tool != "shop_sell" or self.act.joker is None:
            return False
        return self.before.jokers[self.act.joker].key in (*keys, *COPIERS, FACE_DOWN_KEY) and self.held(*keys) > 0

    def just_sold(self, *keys: str) -> bool:
        """Tell whether the previous move may have sold one of these jokers.

        The reply to a sale comes before the joker has ceased to act, so the state before this step may be stale.
        """
        return bool(self.ledger.previous and self.ledger.previous.may_have_sold(*keys))

    @property
    def boss_may_be_disabled(self) -> bool:
        return (
            self.ledger.boss_disabled
            or self.may_have_sold("j_luchador")
            or any(joker.key == "j_chicot" for joker in self.jokers + self.after.jokers)
        )
