"""The demo's player: a few rules of thumb, each with its reason. It reads the engine directly, as no real one may."""

from collections.abc import Iterator
from itertools import combinations

from shared_scoring.catalog.cards import HANDS
from shared_scoring.game.poker import identify
from shared_scoring.game.position import Position
from shared_scoring.phases import HAND, PACK, ROUND_EVAL, SHOP
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import State

PlayOptions = Iterator[Decision]

_GOOD_HAND = 200
_HAND_SIZE = 5


def choices(run: Position, state: State) -> PlayOptions:
    """Moves and their reasons, in order of preference. The referee refuses those that cannot be made."""
    for index, card in enumerate(state.consumables):
        yield _move("use_consumable", f"{card.label} does nothing while I hold it.", consumable=index)
    if state.state == HAND:
        yield from _in_round(run, state)
    elif state.state == SHOP:
        yield from _in_shop(state)
    elif state.state == PACK:
        for index, card in enumerate(state.pack.cards if state.pack else ()):
            yield _move("pack_pick", f"{card.label} is the first card here that I can take.", card=index)
        yield _move("pack_pick", "There is nothing here that I can take.", skip=True)
    elif state.state == ROUND_EVAL:
        yield _move("cash_out", "The blind is beaten. On to the shop.")
    else:
        yield _move("select_blind", "Skipping would cost me a payout and a shop, so I play it.")


def _in_round(run: Position, state: State) -> PlayOptions:
    def worth(indices: tuple[int, ...]) -> tuple[float, str]:
        hand = identify([run.hand[index] for index in indices], run.working)
        chips, mult = HANDS[hand.name].at_level(run.levels[hand.name])
        return (chips + sum(card.chips for card in hand.scoring if not card.debuffed)) * mult, hand.name

    best = max(combinations(range(len(run.hand)), min(_HAND_SIZE, len(run.hand))), key=worth)
    chips, name = worth(best)
    needed = state.score.target - state.score.chips
    found = f"My best hand is {name}, worth {chips:,.0f} before jokers, and I need {needed:,.0f}."
    suits = [card.suit for card in run.hand]
    longest = max(sorted(suits), key=suits.count)
    others = tuple(index for index, suit in enumerate(suits) if suit != longest)[:_HAND_SIZE]
    if others and chips < min(_GOOD_HAND, needed):
        yield _move("discard", f"{found} I hold {suits.count(longest)} of a suit, so I draw for a flush.", cards=others)
    yield _move("play_hand", found, cards=best)


def _in_shop(state: State) -> PlayOptions:
    if state.shop:
        for index, card in enumerate(state.shop.cards):
            if card.key.startswith("j_"):
                yield _move("shop_buy", f"I have a free slot, and ${card.buy_cost} for {card.label}.", card=index)
            elif card.key == "c_jupiter":
                yield _move("shop_buy", "Jupiter raises the flush, which is what I draw for.", card=index)
        for index, card in enumerate(state.shop.packs):
            if "celestial" in card.key:
                yield _move("shop_buy", "A planet raises a hand for the rest of the game.", pack=index)
    yield _move("next_round", f"Nothing else here is worth having for my ${state.money}.")


def _move(tool: str, reasoning: str, **args: object) -> Decision:
    return Decision(tool=tool, args=args, reasoning=reasoning)
