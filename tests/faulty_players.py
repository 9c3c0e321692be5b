"""`greedy` with one fault planted, for each cause of a loss that the review can name."""

from collections.abc import Callable

from msgspec.structs import replace

from runner.players.baselines import BASELINES
from shared_scoring.referee.turn import Decision, Turn

Decide = Callable[[Turn], Decision]

GREEDY: Decide = BASELINES["greedy"]().decide


def _without(turn, action, **changes):
    actions = tuple(each for each in turn.state.legal_actions if each != action)
    return GREEDY(replace(turn, state=replace(turn.state, legal_actions=actions, **changes)))


def _playing_fewer(turn, count):
    decision = GREEDY(turn)
    if decision.tool != "play_hand":
        return decision
    return Decision(tool="play_hand", args={"cards": decision.args["cards"][:count]})


def playing_weakly(turn):
    return _playing_fewer(turn, 3 if turn.state.hands_left > 1 else 5)


def throwing(turn):
    return _playing_fewer(turn, 1 if turn.state.hands_left == 1 else 5)


def never_discarding(turn):
    return _without(turn, "discard", discards_left=0)


def never_buying(turn):
    return Decision(tool="next_round", args={}) if turn.state.state == "SHOP" else GREEDY(turn)


def never_using(turn):
    return _without(turn, "use_consumable")


FAULTS = {
    "weak_plays": playing_weakly,
    "thrown_game": throwing,
    "unused_discards": never_discarding,
    "unspent_money": never_buying,
    "unused_consumables": never_using,
}
