"""The run hash: equal for two transcripts exactly when they tell of the same game by the same model."""

import hashlib
from collections.abc import Sequence
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

import msgspec
from msgspec.structs import replace

from shared_scoring.leaderboard.setups import model_and_effort, setup_of
from shared_scoring.transcript.facts import FACE_DOWN, Facts
from shared_scoring.transcript.schema import Move, Transcript
from shared_scoring.verdict import SCORED_OUTCOMES, Outcome, Track

ID_DIGITS = 24  # of a run's hash, which make its id

_ENCODER = msgspec.json.Encoder(order="deterministic")


def track_of(transcript: Transcript) -> Track:
    """Return the kind of game, deck, stake and target ante that the transcript was played on."""
    config = transcript.config
    return Track(config.game, config.deck, config.stake, transcript.target_ante)


def run_hash(transcript: Transcript, states: Sequence[Facts], outcome: Outcome) -> str:
    """Return the SHA-256 of the game's track, seed, player, moves and states.

    Whether the outcome counts is part of it, since for an unfinished game that rests on the client's word.
    """
    document: tuple[object, ...] = (
        track_of(transcript),
        transcript.config.seed,
        model_and_effort(transcript.model),
        outcome in SCORED_OUTCOMES,
        _deciding_hand_order(transcript, states),
        [(move.refused, act or _malformed(move)) for move, act in zip(transcript.moves, transcript.acts, strict=True)],
        _spelt_out(states),
    )
    if transcript.model.prompt_hash:  # Older transcripts have none, and keep their hashes.
        document += (setup_of(transcript.model, transcript.code_hash).digest,)
    return hashlib.sha256(_ENCODER.encode(document)).hexdigest()


def _deciding_hand_order(transcript: Transcript, states: Sequence[Facts]) -> list[str]:
    """Return the order of `poker_hands`, which varies between launches of the game, if it can have mattered.

    It matters to To Do List, The Ox and Orbital Tag. A face-down joker or a tag that was left out may be one of them.
    """
    before = states[: len(transcript.moves)]
    jokers, blinds = set(chain.from_iterable(map(attrgetter("jokers"), before))), set(map(attrgetter("blind"), before))
    skipped = [state for state, move in zip(before, transcript.moves, strict=False) if move.tool == "skip_blind"]
    matters = (
        any(card.key in ("j_todo_list", FACE_DOWN.key) for card in jokers)
        or any(blind and blind.name == "The Ox" for blind in blinds)
        or any(map(_may_give_orbital_tag, skipped))
    )
    return [hand.name for hand in transcript.moves[0].state.poker_hands] if matters else []


def _may_give_orbital_tag(state: Facts) -> bool:
    return not state.blind or (state.blind.type != "BOSS" and state.blind.tag in (None, "Orbital Tag"))


def _malformed(move: Move) -> object:
    """Return a malformed move without its `notes`, which never make another run."""
    args = {key: value for key, value in move.args.items() if key != "notes"} if type(move.args) is dict else move.args
    return move.tool, _plain(args or None, depth=8)


def _spelt_out(states: Sequence[Facts]) -> list[Facts]:
    """Return the states with their hand levels already encoded. Those are most of the work, and seldom change."""
    found: list[Facts] = []
    for levels, alike in groupby(states, attrgetter("levels")):
        text = msgspec.Raw(_ENCODER.encode(levels))
        found += [replace(state, levels=text) for state in alike]
    return found


def _plain(value: Any, depth: int) -> Any:
    """Write whole floats as integers, and drop what lies deeper than `depth`."""
    if isinstance(value, dict):
        return {key: _plain(item, depth - 1) for key, item in value.items()} if depth else None
    if isinstance(value, list):
        return [_plain(item, depth - 1) for item in value] if depth else None
    return int(value) if isinstance(value, float) and value.is_integer() else value
