"""The simplest rules for choosing a move: moving on, and `naive`."""

from typing import Any

from shared_scoring.baselines.plays import PossiblePlay, plays, value_of
from shared_scoring.catalog.cards import HANDS
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import State

_STRONGEST_FIRST = list(HANDS)


def move(tool: str, why: str, **args: Any) -> Decision:
    """Return a decision that cost nothing."""
    return Decision(tool=tool, args=args, reasoning=why, tokens_in=0, tokens_out=0, cost_usd=0.0)


def move_on(state: State) -> Decision:
    """Return the move that leaves this phase, and that no game refuses."""
    if "play_hand" in state.legal_actions:
        cards = sorted(state.hand_cards, key=lambda card: not card.forced)[:5]
        return move("play_hand", "Play the first cards.", cards=sorted(card.index for card in cards))
    if "pack_pick" in state.legal_actions:
        return move("pack_pick", "Take nothing.", skip=True)
    if "next_round" in state.legal_actions:
        return move("next_round", "Leave the shop.")
    if "cash_out" in state.legal_actions:
        return move("cash_out", "Collect the payout.")
    return move("select_blind", "Play the next blind.")


def choose_naively(state: State) -> Decision | None:
    """Play the best plain poker hand, and never discard, skip or shop. This is the floor of the board."""
    if "play_hand" not in state.legal_actions or not state.hand_cards:
        return None
    best = max(plays(state.hand_cards), key=_strength)
    return move("play_hand", f"The best hand here is {best.name}.", cards=best.indices)


def _strength(play: PossiblePlay) -> tuple[int, int]:
    return -_STRONGEST_FIRST.index(play.name), sum(map(value_of, play.scoring))
