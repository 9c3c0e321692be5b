"""The state after a game's last move, which the store does not keep.

Without it a loss misses its last hand, a win is no win, and no run has the hash under which Evalatro submitted it.
The seed and the moves decide it, so it is worked out, and believed only where the run's row bears it out.
"""

from typing import Any

from msgspec.structs import replace

from runner.importing.store import Row
from shared_scoring.catalog.cards import STONE_KEY
from shared_scoring.game.view import game_state
from shared_scoring.observe import observe
from shared_scoring.phases import GAME_OVER
from shared_scoring.replay.search import best_follower
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import Card, Pack, State, Transcript


class UnknownEnd(Exception):
    """The final state cannot be worked out. The message says why."""


def final_state(transcript: Transcript, run: Row) -> State:
    last = transcript.moves[-1]
    state = last.state if last.refused else _on_the_engine(transcript)
    ending = "won" if state.ante > transcript.target_ante else "lost" if state.state == GAME_OVER else None
    recorded = transcript.run_record
    if "outcome" in run and ending != (recorded.outcome if recorded.outcome in ("won", "lost") else None):
        raise UnknownEnd(f"the store says {recorded.outcome}, but the moves leave the game {ending or 'unfinished'}")
    # A win's last state may have been taken before its money had settled, and too much hangs on it to let it go.
    figures = {"finalRound": (recorded.final_round, state.round), "finalMoney": (recorded.final_money, state.money)}
    for column, (stored, derived) in figures.items():
        if column in run and stored != derived and ending != "won":
            raise UnknownEnd(f"the store's {column} is {stored}, but the moves give {derived}")
    return state


def _on_the_engine(transcript: Transcript) -> State:
    follower, difference = best_follower(transcript, facts_of(transcript.states()))
    if difference or not follower.game:
        raise UnknownEnd("the engine cannot follow the game to its end")
    raw = game_state(follower.game.run)
    state = observe(raw)
    if not any(card.key == STONE_KEY for seen in transcript.states() for card in seen.hand_cards):
        state = replace(
            state,
            hand_cards=_with_stone_faces(state.hand_cards, raw.get("hand")),
            pack=state.pack and Pack(_with_stone_faces(state.pack.cards, raw.get("pack"))),
        )
    return _shaped_like(transcript.moves[-1].state, state)


def _with_stone_faces(cards: tuple[Card, ...], area: Any) -> tuple[Card, ...]:
    """Evalatro shows the suit and rank under a Stone card."""
    return tuple(
        replace(card, key=raw["key"], suit=raw["value"]["suit"], rank=raw["value"]["rank"])
        if card.key == STONE_KEY
        else card
        for card, raw in zip(cards, area["cards"] if cards else (), strict=True)
    )


def _shaped_like(recorded: State, state: State) -> State:
    """With no more in it than this client put into its states."""
    hands = {hand.name: hand for hand in state.poker_hands}
    return replace(
        state,
        blinds=state.blinds if recorded.blinds else None,
        poker_hands=tuple(
            replace(hands[shown.name], played=None) if shown.played is None else hands[shown.name]
            for shown in recorded.poker_hands
            if shown.name in hands
        ),
        joker_slots=None if recorded.joker_slots is None else state.joker_slots,
        consumable_slots=None if recorded.consumable_slots is None else state.consumable_slots,
    )
