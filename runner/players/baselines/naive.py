"""The floor of the board: it plays its best plain poker hand, and never discards, skips or shops."""

from runner.players.baselines.baseline import move
from runner.players.baselines.plays import PossiblePlay, plays, value_of
from shared_scoring.catalog.cards import HANDS
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import State

_STRONGEST_FIRST = list(HANDS)


def choose(state: State) -> Decision | None:
    if "play_hand" not in state.legal_actions or not state.hand_cards:
        return None
    best = max(plays(state.hand_cards), key=_strength)
    return move("play_hand", f"The best hand here is {best.name}.", cards=best.indices)


def _strength(play: PossiblePlay) -> tuple[int, int]:
    return -_STRONGEST_FIRST.index(play.name), sum(map(value_of, play.scoring))
