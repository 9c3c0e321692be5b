"""Decoding a state turns the game's 300 into 300.0, which a template or a reply would print as it is."""

from msgspec.structs import replace

from shared_scoring.transcript import Blind, Blinds, Chips, State

_WRITTEN_IN_FULL = 1e14  # the game writes larger numbers with an exponent


def as_played(state: State) -> State:
    """A decoded state, with its numbers as the game gave them."""
    blinds = state.blinds
    return replace(
        state,
        score=Chips(_whole(state.score.chips), _whole(state.score.target)),
        blind=state.blind and _blind(state.blind),
        blinds=blinds and Blinds(_blind(blinds.small), _blind(blinds.big), _blind(blinds.boss)),
        poker_hands=tuple(
            replace(hand, chips=_whole(hand.chips), mult=_whole(hand.mult)) for hand in state.poker_hands
        ),
    )


def _blind(blind: Blind) -> Blind:
    return replace(blind, score=_whole(blind.score))


def _whole(number: float) -> float:
    return int(number) if abs(number) < _WRITTEN_IN_FULL and number == int(number) else number
