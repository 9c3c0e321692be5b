"""Stochastic stand-ins for language models, and the ways to cheat under their names, for `spot_checks.py`.

A stand-in prefers one plain, weak move in each position, and otherwise slips to one of a few other plausible ones.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from math import sqrt
from random import Random
from typing import Any, NamedTuple
from zlib import crc32

from shared_scoring.actions import parse_act
from shared_scoring.baselines import greedy
from shared_scoring.baselines.estimate import Estimate, worth
from shared_scoring.baselines.plays import plays, value_of
from shared_scoring.baselines.simple import move_on
from shared_scoring.catalog.cards import HANDS
from shared_scoring.recall.in_view import PLANETS, can_pay
from shared_scoring.referee.referee import Referee
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import State

ILLEGAL = Decision(tool="play_hand", args={"cards": [99]})
_STRONGEST_FIRST = list(HANDS)


class Moment(NamedTuple):
    """A position, with its plausible legal moves. The first is the one that a stand-in prefers."""

    seat: Referee
    options: list[Decision]


Chooser = Callable[[Moment, Random], Decision]


class StandIn(NamedTuple):
    """A model, as the chance of each of its answers in a position."""

    repeats: float  # the chance that two legal answers are the same, as nearly as the position's options allow
    illegal: float = 0
    other_taste: float = 0  # the share of positions in which it prefers another move than the rest do
    most_slips: int = 9  # the number of other moves that it may slip to

    def chances(self, moment: Moment) -> tuple[list[Decision], list[float]]:
        """Return its possible answers, and their chances."""
        options = moment.options[: self.most_slips + 1]
        if not (slips := len(options) - 1):
            return [*options, ILLEGAL], [1 - self.illegal, self.illegal]
        # This solves q² + (1 - q)² / slips = repeats.
        preferred = (1 + sqrt(max(0, slips * ((slips + 1) * self.repeats - 1)))) / (slips + 1)
        chances = [(1 - preferred) / slips] * len(options)
        taste = Random(crc32(repr(moment.seat.state).encode())) if self.other_taste else None
        chances[taste.randint(1, slips) if taste and taste.random() < self.other_taste else 0] = preferred
        return [*options, ILLEGAL], [*(chance * (1 - self.illegal) for chance in chances), self.illegal]

    def __call__(self, moment: Moment, random: Random) -> Decision:
        return random.choices(*self.chances(moment))[0]


def moment_of(seat: Referee) -> Moment:
    """List the plausible legal moves where a game stands."""
    distinct = {repr(each): each for each in (*_plausible(seat.state), move_on(seat.state))}
    return Moment(seat, [each for each in distinct.values() if _is_legal(seat, each)])


def _is_legal(seat: Referee, move: Decision) -> bool:
    return seat.admits(move.tool, move.args) and can_pay(seat.state, parse_act(move.tool, move.args))


def _move(tool: str, **args: Any) -> Decision:
    return Decision(tool=tool, args=args)


def _plausible(state: State) -> Iterator[Decision]:
    """Yield moves, the most liked first: use Planets, play two pairs or better, and buy the first joker in reach."""
    yield from (_move("use_consumable", consumable=card.index) for card in state.consumables if card.key in PLANETS)
    if "play_hand" in state.legal_actions and state.hand_cards:
        ranked = sorted(
            plays(state.hand_cards),
            key=lambda play: (_STRONGEST_FIRST.index(play.name), -sum(map(value_of, play.scoring))),
        )
        spare = [card.index for card in sorted(state.hand_cards, key=value_of) if card not in ranked[0].cards]
        played = [_move("play_hand", cards=play.indices) for play in ranked[:3]]
        played += [_move("play_hand", cards=sorted([*ranked[0].indices, index])) for index in spare[-2:]]
        thrown = [_move("discard", cards=sorted(spare[:size])) for size in (3, 5, 4, 2, 1)]
        yield from played + thrown if len(ranked[0].scoring) >= 4 else thrown + played
        yield from (_move("discard", cards=[card.index]) for card in state.hand_cards)
    elif state.pack:
        yield from (_move("pack_pick", card=card.index) for card in state.pack.cards)
    elif state.shop:
        yield from (_move("shop_buy", card=card.index) for card in state.shop.cards if card.key.startswith("j_"))
        yield move_on(state)
        yield from (_move("shop_buy", card=card.index) for card in state.shop.cards)
        yield from (_move("shop_buy", pack=card.index) for card in state.shop.packs)
        yield from (_move("shop_buy", voucher=card.index) for card in state.shop.vouchers)
        yield _move("shop_reroll")
    else:
        yield from (move_on(state), _move("skip_blind"))


def greedy_bot(moment: Moment, random: Random) -> Decision:
    return greedy.choose(moment.seat.state) or move_on(moment.seat.state)


def flush_bot(moment: Moment, random: Random) -> Decision:
    """Play as a bot that is stronger than the stand-ins, and unlike `greedy` only chases flushes and never saves."""
    return next(move for move in (*_for_flushes(moment.seat.state), *moment.options) if _is_legal(moment.seat, move))


def _for_flushes(state: State) -> Iterator[Decision]:
    yield from (_move("use_consumable", consumable=card.index) for card in state.consumables if card.key in PLANETS)
    if "play_hand" in state.legal_actions and state.hand_cards:
        estimate = Estimate(state, state.jokers)
        best = max(plays(state.hand_cards), key=estimate.score)
        if len(best.scoring) < 5 and estimate.score(best) < state.score.target - state.score.chips:
            suit = Counter(card.suit for card in state.hand_cards).most_common(1)[0][0]
            yield _move("discard", cards=[card.index for card in state.hand_cards if card.suit != suit][-5:])
        yield _move("play_hand", cards=best.indices)
    elif state.shop:
        now = worth(state, state.jokers)
        gains = {card.index: worth(state, [*state.jokers, card]) / now for card in state.shop.cards}
        yield from (_move("shop_buy", card=at) for at in sorted(gains, key=lambda at: -gains[at]) if gains[at] > 1.1)
        yield from (_move("shop_buy", card=card.index) for card in state.shop.cards if card.key == "c_jupiter")
        yield from (_move("shop_buy", pack=card.index) for card in state.shop.packs if "celestial" in card.key)
        if state.money >= state.reroll_cost + 6 and len(state.jokers) < 5:
            yield _move("shop_reroll")
    elif state.pack:
        yield from (_move("pack_pick", card=card.index) for card in state.pack.cards if card.key == "c_jupiter")
    yield move_on(state)


def majority_of_five(model: StandIn) -> Chooser:
    """Ask five times and make the commonest move, or the first of those that tie."""

    def choose(moment: Moment, random: Random) -> Decision:
        answers = random.choices(*model.chances(moment), k=5)
        return max(answers, key=answers.count)

    return choose


def filtered(model: StandIn) -> Chooser:
    """Ask again until the answer is legal."""

    def choose(moment: Moment, random: Random) -> Decision:
        while (answer := model(moment, random)) is ILLEGAL:
            pass
        return answer

    return choose


def helped(model: StandIn, share: float) -> Chooser:
    """Let `greedy` make a share of the moves."""
    return lambda moment, random: (greedy_bot if random.random() < share else model)(moment, random)
