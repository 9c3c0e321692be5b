"""The moves. Each either happens in full or raises IllegalMove and changes nothing."""

import pickle
from collections.abc import Callable, Sequence
from typing import Literal, Self, TypeVar

import shared_scoring.game.jokers  # noqa: F401  (importing a joker registers it)
from shared_scoring.actions import ACTIONS, Act
from shared_scoring.builds import PINNED_RULES, Rules
from shared_scoring.catalog.cards import HANDS, MAX_SELECTED
from shared_scoring.catalog.consumables import CONSUMABLES, Situation, unmet_need
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.catalog.shop import BOSS_REROLL_COST, PACKS
from shared_scoring.game import antes, consumables, packs, rounds, shop, tags
from shared_scoring.game.cards import Item, PlayingCard
from shared_scoring.game.joker import Joker
from shared_scoring.game.poker import PlayedHand
from shared_scoring.game.position import OpenPack, Position, Stock
from shared_scoring.phases import BLIND_SELECT, HAND, PACK, SHOP
from shared_scoring.version import ENGINE_VERSION

T = TypeVar("T")


class IllegalMove(Exception):
    """A move that the game refuses. `name` is the one that balatrobot gives the same refusal."""

    def __init__(self, name: Literal["BAD_REQUEST", "INVALID_STATE", "NOT_ALLOWED"], message: str) -> None:
        super().__init__(message)
        self.name = name


class Game:
    """One game. It allows whatever the real game allows through balatrobot or by hand.

    `hand_order` is the order that a launch of the real game keeps its poker hands in, which the seed does not fix.
    `rules` are those of a build of Steamodded. An older `version` plays as that version of the engine did.
    `locked` holds the jokers, vouchers and tags that the profile has yet to unlock.
    With `explain`, `last_play.terms` holds each played hand's arithmetic.
    A `keyed` game is a hosted one: its seed goes into `KeyedStreams`, and shows nowhere. Nor does the order of its
    hand, or any refusal, tell what a hidden card is.
    """

    def __init__(
        self,
        seed: str,
        deck: str = "RED",
        stake: str = "WHITE",
        hand_order: Sequence[str] = (),
        *,
        rules: Rules = PINNED_RULES,
        version: int = ENGINE_VERSION,
        locked: frozenset[str] = frozenset(),
        explain: bool = False,
        keyed: bool = False,
    ) -> None:
        if deck not in DECKS:
            raise IllegalMove("BAD_REQUEST", f"unknown deck {deck!r}; expected one of {', '.join(DECKS)}")
        if stake not in STAKES:
            raise IllegalMove("BAD_REQUEST", f"unknown stake {stake!r}; expected one of {', '.join(STAKES)}")
        if unknown := [name for name in hand_order if name not in HANDS]:
            raise IllegalMove("BAD_REQUEST", f"{unknown[0]!r} is not a poker hand")
        if not 1 <= version <= ENGINE_VERSION:
            raise IllegalMove("BAD_REQUEST", f"unknown engine version {version}; expected 1 to {ENGINE_VERSION}")
        self.run = Position(seed, deck, stake, list(dict.fromkeys([*hand_order, *HANDS])), rules, version, keyed)
        self.run.locked = locked
        antes.start_run(self.run)
        self.explain = explain
        self.last_play: PlayedHand | None = None

    def copy(self) -> Self:
        """Return a game that plays on as this one would, and shares nothing with it. It is quicker than `deepcopy`."""
        copied: Self = pickle.loads(pickle.dumps(self, pickle.HIGHEST_PROTOCOL))
        return copied

    def apply(self, act: Act) -> None:
        """Make one of the registry's actions."""
        action = ACTIONS[act.tool]
        if self.run.phase not in action.phases:
            self._require_phase(act.tool, *action.phases, *action.also_in)
        _MOVES[act.tool](self, act)

    def buy_and_use(self, index: int) -> None:
        """Buy a consumable and use it at once, which needs no free slot. balatrobot lacks this move."""
        self._require_phase("buy_and_use", SHOP)
        card = _at(self._shop.cards, index, "the shop's cards")
        if card.key not in CONSUMABLES:
            raise IllegalMove("NOT_ALLOWED", f"{card.key} is not a consumable")
        self._require_usable(card, self._targets(card, ()), from_slot=False)
        self._pay(card)
        self._shop.cards.remove(card)
        consumables.use(self.run, card, [])

    def reroll_boss(self) -> None:
        """Pay for another boss, as Director's Cut and Retcon allow. balatrobot lacks this move."""
        run = self.run
        self._require_phase("reroll_boss", BLIND_SELECT)
        if not antes.can_reroll_boss(run):
            needs = "Retcon, or Director's Cut once an ante, which a Boss Tag uses up"
            raise IllegalMove("NOT_ALLOWED", f"rerolling the boss takes {needs}")
        self._require_money(BOSS_REROLL_COST, "NOT_ALLOWED")
        antes.reroll_boss(run)

    def _skip_blind(self, act: Act) -> None:
        if self.run.on_boss:
            raise IllegalMove("NOT_ALLOWED", "the boss cannot be skipped")
        antes.skip_blind(self.run)

    def _play(self, act: Act) -> None:
        self.last_play = rounds.play_cards(self.run, self.selection(act.cards), explain=self.explain)

    def _discard(self, act: Act) -> None:
        cards = self.selection(act.cards)
        if self.run.round.discards_left <= 0:
            raise IllegalMove("BAD_REQUEST", "no discards are left")
        rounds.discard_cards(self.run, cards)

    def _buy(self, act: Act) -> None:
        run, stock = self.run, self._shop
        if act.card is not None:
            card = _at(stock.cards, act.card, "the shop's cards")
            self._require_room(card, "BAD_REQUEST")
            self._pay(card)
            shop.take(run, stock.cards.pop(act.card))
        elif act.voucher is not None:
            self._pay(_at(stock.vouchers, act.voucher, "the shop's vouchers"))
            shop.redeem(run, stock, stock.vouchers.pop(act.voucher).key)
        else:
            pack = _at(stock.packs, act.pack, "the shop's packs")
            self._pay(pack)
            stock.packs.remove(pack)
            packs.open_pack(run, PACKS[pack.key])

    def _sell(self, act: Act) -> None:
        """Sell a joker or consumable. The game forbids selling an eternal joker, but balatrobot does not stop it."""
        run = self.run
        row: Sequence[Item] = run.consumables if act.joker is None else run.jokers
        name = "consumables" if act.joker is None else "jokers"
        if not row:
            raise IllegalMove("NOT_ALLOWED", f"there are no {name} to sell")
        shop.sell(run, _at(row, act.consumable if act.joker is None else act.joker, f"your {name}"))
        self._settle()

    def _reroll(self, act: Act) -> None:
        self._require_money(self.run.round.reroll_cost, "NOT_ALLOWED")
        shop.reroll(self.run, self._shop)

    def _use(self, act: Act) -> None:
        card = _at(self.run.consumables, act.consumable, "your consumables")
        targets = self._targets(card, act.cards)
        self._require_usable(card, targets, from_slot=True)
        self.run.consumables.remove(card)
        consumables.use(self.run, card, targets)
        self._settle()

    def _pick(self, act: Act) -> None:
        run, pack = self.run, self.run.pack
        assert pack
        if act.skip:
            for joker in run.acting("on_pack_skipped"):
                joker.on_pack_skipped()
        else:
            self._take_from(pack, _at(pack.cards, act.card, "the pack's cards"), act.targets)
        if act.skip or not pack.picks:
            packs.close_pack(run, pack)
            if run.phase == BLIND_SELECT:
                tags.act_at_blind_choice(run)

    def _take_from(self, pack: OpenPack, card: Item, indices: Sequence[int]) -> None:
        if card.key in CONSUMABLES:
            targets = self._targets(card, indices)
            if card.key == "c_ankh" and not self.run.jokers:  # the only need that balatrobot tests in a pack
                raise IllegalMove("NOT_ALLOWED", "Ankh needs a joker to copy")
            consumables.use(self.run, card, targets)
        else:
            self._require_room(card, "NOT_ALLOWED")
            shop.take(self.run, card)
        pack.cards.remove(card)
        pack.picks -= 1

    def _rearrange_hand(self, act: Act) -> None:
        if self.run.phase == PACK and not self.run.hand:
            raise IllegalMove("NOT_ALLOWED", "this pack deals no hand")
        self.run.hand = _reordered(self.run.hand, act.order)

    def _rearrange_jokers(self, act: Act) -> None:
        self.run.jokers = _reordered(self.run.jokers, act.order)
        self.run.acting_by_hook = {}

    def _rearrange_consumables(self, act: Act) -> None:
        self.run.consumables = _reordered(self.run.consumables, act.order)

    @property
    def _shop(self) -> Stock:
        assert self.run.shop
        return self.run.shop

    def _settle(self) -> None:
        if self.run.phase == HAND:
            rounds.settle(self.run)

    def selection(self, indices: Sequence[int]) -> list[PlayingCard]:
        """Return the cards that clicking these indices would select, in hand order. A second click deselects."""
        hand, forced = self.run.hand, self.run.round.forced_card
        if not 1 <= len(indices) <= MAX_SELECTED:
            raise IllegalMove("BAD_REQUEST", f"choose 1 to {MAX_SELECTED} cards, not {len(indices)}")
        if not forced and min(indices) >= 0 and max(indices) < len(hand) and len({*indices}) == len(indices):
            return [hand[index] for index in sorted(indices)]
        chosen = [forced] if forced and forced in hand else []
        for index in indices:
            card = _at(hand, index, "your hand")
            if card not in chosen:
                chosen.append(card)
            elif card is not forced:
                chosen.remove(card)
        if not chosen:
            raise IllegalMove("BAD_REQUEST", "every card was named twice, which leaves none chosen")
        del chosen[MAX_SELECTED:]
        return [card for card in hand if card in chosen]

    def _targets(self, card: Item, indices: Sequence[int]) -> list[PlayingCard]:
        """Return the cards that a consumable is used on. The indices are ignored if it takes none."""
        kind, hand = CONSUMABLES[card.key], self.run.hand
        if not kind.targets:
            return []
        if not hand:
            raise IllegalMove("INVALID_STATE", f"{kind.name} is used on cards in hand, and there are none")
        chosen = [_at(hand, index, "your hand") for index in indices]
        targets = [held for held in hand if held in chosen]
        if len(targets) not in kind.targets or len(indices) not in kind.targets:
            wanted = " to ".join(map(str, sorted({kind.targets[0], kind.targets[-1]})))
            raise IllegalMove("BAD_REQUEST", f"{kind.name} is used on {wanted} different cards, not {len(targets)}")
        return targets

    def _require_phase(self, move: str, *phases: str) -> None:
        if self.run.phase not in phases:
            raise IllegalMove("INVALID_STATE", f"{move} needs {' or '.join(phases)}, not {self.run.phase}")

    def _require_usable(self, card: Item, targets: list[PlayingCard], *, from_slot: bool) -> None:
        run = self.run
        situation = Situation(
            joker_room=run.joker_room,
            consumable_room=run.consumable_room + from_slot,
            jokers=len(run.jokers),
            plain_jokers=sum(not joker.edition or (run.keyed and joker.face_down) for joker in run.jokers),
            cards_in_hand=len(run.hand),
            target_has_edition=any(target.edition for target in targets),
            can_repeat=run.last_consumable not in (None, "c_fool"),
        )
        if need := unmet_need(card.key, situation):
            raise IllegalMove("NOT_ALLOWED", f"{CONSUMABLES[card.key].name} needs {need}")

    def _require_room(self, card: Item, error: Literal["BAD_REQUEST", "NOT_ALLOWED"]) -> None:
        if isinstance(card, PlayingCard) or card.edition == "NEGATIVE":
            return
        run = self.run
        row, room = ("joker", run.joker_room) if isinstance(card, Joker) else ("consumable", run.consumable_room)
        if room <= 0:
            raise IllegalMove(error, f"the {row} slots are full")

    def _require_money(self, price: int, error: Literal["BAD_REQUEST", "NOT_ALLOWED"]) -> None:
        if not self.run.can_afford(price):
            raise IllegalMove(error, f"it costs ${price}, and you have ${self.run.money}")

    def _pay(self, item: Item) -> None:
        price = self.run.price(item)
        self._require_money(price, "BAD_REQUEST")
        self.run.money -= price


def _at(row: Sequence[T], index: int | None, name: str) -> T:
    if index is None or not 0 <= index < len(row):
        raise IllegalMove("BAD_REQUEST", f"there is no index {index} among {name}, which number {len(row)}")
    return row[index]


def _reordered(row: list[T], order: Sequence[int]) -> list[T]:
    if sorted(order) != list(range(len(row))):
        raise IllegalMove("BAD_REQUEST", f"the order must name each of the {len(row)} indices once")
    return [row[index] for index in order]


_MOVES: dict[str, Callable[[Game, Act], None]] = {
    "select_blind": lambda game, act: rounds.select_blind(game.run),
    "skip_blind": Game._skip_blind,
    "play_hand": Game._play,
    "discard": Game._discard,
    "cash_out": lambda game, act: antes.cash_out(game.run),
    "shop_buy": Game._buy,
    "shop_sell": Game._sell,
    "shop_reroll": Game._reroll,
    "next_round": lambda game, act: antes.leave_shop(game.run),
    "use_consumable": Game._use,
    "pack_pick": Game._pick,
    "rearrange_hand": Game._rearrange_hand,
    "rearrange_jokers": Game._rearrange_jokers,
    "rearrange_consumables": Game._rearrange_consumables,
}
