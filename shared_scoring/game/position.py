"""Everything about a game at one moment, and the questions that can be asked of it. The rules live elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from shared_scoring.builds import OldRule, Rules
from shared_scoring.catalog import items
from shared_scoring.catalog.blinds import BIG_BLIND, BOSS_STAGE, SELECT, SMALL_BLIND, UPCOMING, BlindKind
from shared_scoring.catalog.cards import HANDS
from shared_scoring.catalog.decks import DECKS, STAKES, limits
from shared_scoring.game.boss import NO_BOSS, Boss
from shared_scoring.game.cards import Booster, Item, PlayingCard
from shared_scoring.game.rng import KeyedStreams, Streams
from shared_scoring.phases import BLIND_SELECT

if TYPE_CHECKING:
    from shared_scoring.game.joker import Joker


@dataclass(slots=True)
class RoundCounters:
    """Counters that start afresh when a blind is selected."""

    hands_left: int
    discards_left: int
    reroll_cost: int
    free_rerolls: int = 0
    paid_rerolls: int = 0
    hands_played: int = 0
    discards_used: int = 0
    chips: float = 0.0
    extra_hand_size: int = 0
    plays: dict[str, int] = field(default_factory=dict)  # by poker hand, in the order first played
    forced_card: PlayingCard | None = None
    saved: bool = False  # by Mr. Bones
    payout: int = 0


@dataclass(slots=True)
class Stock:
    """What the shop has on sale."""

    cards: list[Item] = field(default_factory=list)
    vouchers: list[Item] = field(default_factory=list)
    packs: list[Booster] = field(default_factory=list)


@dataclass(slots=True)
class OpenPack:
    """The cards and picks left in the pack that is open."""

    cards: list[Item]
    picks: int
    returns_to: str  # the phase


@dataclass(slots=True)
class Wanted:
    """What some jokers look for this round. It is drawn whether or not they are held."""

    idol_rank: str = "A"
    idol_suit: str = "S"
    mail_rank: str = "A"
    castle_suit: str = "S"
    ancient_suit: str = ""


def _nothing() -> None:
    """Do nothing. A lambda would not do, since a position must pickle."""


class Position:
    """The whole state of one game, hidden parts included. The rules take it as `run`."""

    def __init__(
        self,
        seed: str,
        deck: str,
        stake: str,
        hand_order: Sequence[str],
        rules: Rules,
        version: int,
        keyed: bool = False,
    ) -> None:
        self.seed, self.deck, self.stake = "" if keyed else seed, DECKS[deck], STAKES[stake]
        self.keyed = keyed
        self.rng = KeyedStreams(seed) if keyed else Streams(seed)
        self.rules, self.version = rules, version
        self.switches_met: set[str] = set()  # those that have had a say so far
        self.hand_order = tuple(hand_order)  # the order that this launch of the game keeps its poker hands in
        self.phase, self.ante, self.round_number, self.money, self.won = BLIND_SELECT, 1, 0, self.deck.money, False
        self.vouchers = tuple(sorted(self.deck.vouchers))
        self.limits = limits(deck, stake, self.vouchers)
        self.round = RoundCounters(self.limits.hands, self.limits.discards, self.limits.reroll_cost)
        self.levels = dict.fromkeys(HANDS, 1)
        self.plays = dict.fromkeys(HANDS, 0)

        self.cards: list[PlayingCard] = []  # the full deck, oldest first
        self.pile: list[PlayingCard] = []  # the last is drawn next
        self.hand: list[PlayingCard] = []
        self.jokers: list[Joker] = []
        self.consumables: list[Item] = []
        self.tags: list[str] = []
        self.shop: Stock | None = None
        self.pack: OpenPack | None = None

        self.stage = 0
        self.statuses = [SELECT, UPCOMING, UPCOMING]
        self.blinds: list[BlindKind] = [SMALL_BLIND, BIG_BLIND, BIG_BLIND]  # the boss is drawn as the run starts
        self.blind_tags: list[str] = []
        self.boss: Boss = NO_BOSS  # the boss whose effect is in force
        self.target = 0.0
        self.boss_rerolled = self.boss_tag_used = False  # this ante
        self.bosses_drawn: dict[str, int] = {}
        self.ante_voucher: str | None = None
        self.orbital_hands: dict[int, list[str]] = {}
        self.wanted = Wanted()

        self.hands_played = self.unused_discards = self.skips = self.tarots_used = self.ectoplasms = 0
        self.starting_size = self.hand_size_lost = 0
        self.planets_used: set[str] = set()
        self.last_hand: str | None = None
        self.last_consumable: str | None = None
        self.most_played = "High Card"  # as of the last boss
        self.gros_michel_extinct = self.first_pack_stocked = self.rerolls_from_zero = self.tag_pack_opened = False
        self.locked: frozenset[str] = frozenset()  # what the profile keeps out of the pools
        self.drawn: set[str] = set()  # what they have given so far
        self.in_use: set[str] = set()  # keys that the pools pass over
        self.ids = 0

        # Jokers and consumables that have reserved a slot, and are made once the current pass is over.
        self.promised: list[Callable[[], object]] = []
        self.promised_jokers = self.promised_consumables = 0

        # Derived from `jokers`, by `inventory.jokers_changed`.
        self.working: frozenset[str] = frozenset()
        self.luck = 1
        self.acting_by_hook: dict[str, list[Joker]] = {}

        # Called wherever the real game can reply before the effect that follows has landed.
        self.before_late_effect: Callable[[], object] = _nothing

    def new_id(self) -> int:
        self.ids += 1
        return self.ids

    def switch(self, name: str) -> str:
        """Return the value of one of `rules`, noting that the game now depends on it."""
        self.switches_met.add(name)
        value: str = getattr(self.rules, name)
        return value

    def old_rule(self, rule: OldRule) -> bool:
        """Tell whether to follow this rule of version 1, noting that the game now depends on "engine".

        Ask only where the answer changes the game.
        """
        self.switches_met.add("engine")
        return self.version == 1

    def chance(self, stream: str, odds: int) -> bool:
        """Roll a "1 in `odds`" chance, which Oops! All 6s improves."""
        return self.rng.roll(stream) < self.luck / odds

    def acting(self, hook: str) -> list[Joker]:
        """Return the jokers that act on a hook, from left to right. A copier stands as the joker that it copies."""
        found = self.acting_by_hook.get(hook)
        if found is None:
            found = self.acting_by_hook[hook] = []
            for joker in self.jokers:
                if hook in joker.possible_hooks and (source := joker.source(self, hook)):
                    found.append(source)
        return found

    @property
    def on_boss(self) -> bool:
        return self.stage == BOSS_STAGE

    @property
    def hand_size(self) -> int:
        size = self.limits.hand_size - self.hand_size_lost + self.round.extra_hand_size + self.boss.hand_size
        return max(0, size + sum([joker.hand_size for joker in self.jokers if not joker.debuffed]))

    @property
    def usual_hands(self) -> int:
        """The hands that a round begins with, before any boss."""
        return self.limits.hands + sum([joker.hands for joker in self.jokers if not joker.debuffed])

    @property
    def usual_discards(self) -> int:
        """The discards that a round begins with, before any boss."""
        return self.limits.discards + sum([joker.discards for joker in self.jokers if not joker.debuffed])

    @property
    def joker_slots(self) -> int:
        return self.limits.joker_slots + sum([(joker.edition == "NEGATIVE") + joker.slots for joker in self.jokers])

    @property
    def consumable_slots(self) -> int:
        return self.limits.consumable_slots + sum([card.edition == "NEGATIVE" for card in self.consumables])

    @property
    def joker_room(self) -> int:
        """The joker slots that are neither filled nor reserved."""
        return self.joker_slots - len(self.jokers) - self.promised_jokers

    @property
    def consumable_room(self) -> int:
        """The consumable slots that are neither filled nor reserved."""
        return self.consumable_slots - len(self.consumables) - self.promised_consumables

    @property
    def known_hands(self) -> list[str]:
        """The poker hands that are not secret, in this launch's order."""
        return [name for name in self.hand_order if self.plays[name] or not HANDS[name].secret]

    def count_working(self, key: str) -> int:
        """Count the jokers of this key that are not debuffed."""
        return sum([joker.key == key and not joker.debuffed for joker in self.jokers]) if key in self.working else 0

    def is_suit(self, card: PlayingCard, suit: str) -> bool:
        """Tell whether a card scores as this suit, which a debuffed one never does."""
        return not card.debuffed and card.shows_suit(suit, "j_smeared" in self.working)

    def is_face(self, card: PlayingCard) -> bool:
        """Tell whether a card scores as a face card, which a debuffed one never does."""
        return not card.debuffed and card.shows_face("j_pareidolia" in self.working)

    def can_afford(self, price: int) -> bool:
        """Tell whether the money covers a price, with the debt that Credit Cards allow."""
        return price <= max(0, self.money + items.CREDIT * self.count_working("j_credit_card"))

    @property
    def pricing(self) -> items.Pricing:
        return items.pricing(self.limits.discount, "j_astronomer" in self.working)

    def price(self, item: Item) -> int:
        return self.pricing.to_buy(item.key, item.edition, item.rental, item.free)

    def sell_value(self, item: Item) -> int:
        return self.pricing.to_sell(item.key, item.edition, item.rental, item.value_gained, item.priced_as_new)
