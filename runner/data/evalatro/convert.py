"""Converts one game of Evalatro's store into a judged transcript.

The store does not keep the state after a game's last move. Without it a loss misses its last hand, a win is no win, and
no run has the hash under which Evalatro submitted it. The seed and the moves decide that state, so it is worked out,
and believed only where the run's row bears it out.
"""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from runner.data.evalatro.store import EvalatroGame, Row, Skipped
from runner.privacy import Scrubber
from runner.terminal.verdict_lines import refusal_detail
from shared_scoring.catalog.cards import STONE_KEY
from shared_scoring.game.view import game_state
from shared_scoring.observe import observe
from shared_scoring.phases import GAME_OVER
from shared_scoring.replay.search import best_replayer
from shared_scoring.text.formatting import move_name
from shared_scoring.transcript.codec import MAX_BODY_BYTES, MalformedTranscript, decode_transcript, readable_json
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import MAX_MOVES, Card, Model, Move, Pack, State, Transcript
from shared_scoring.transcript.truncation import fitted, truncation_notice
from shared_scoring.verdict import Accepted, Refusal
from shared_scoring.verify import verify

_JSON_COLUMNS = ("state", "args", "diagnostic")
_USAGE = ("tokensIn", "tokensOut", "costUsd")
# An older store may lack these. They stand in until `_with_summary` has the verdict's.
_BLANK_SUMMARY = {"maxAnte": 0, "finalRound": 0, "finalMoney": 0, "won": False, "outcome": "error", "score": 0}


class _UnknownEnd(Exception):
    """The final state cannot be worked out. The message says why."""


@dataclass(frozen=True)
class Imported:
    """An imported game's bytes and verdict."""

    name: str  # in the runs folder
    body: bytes
    model: Model
    verdict: Accepted
    unknown_end: str | None  # why it has no final state
    shortened: str | None = None  # what to tell the user, if it was


def import_game(game: EvalatroGame, model_ids: Mapping[str, str], scrubber: Scrubber) -> Imported:
    """Convert, scrub and judge a game. The same rows, ids and secrets always give the same bytes. Raises Skipped."""
    transcript = scrubber.transcript(transcript_of(game, model_ids))
    unknown_end = None
    try:
        transcript, verdict = _ended(transcript, game.run)
    except _UnknownEnd as error:
        unknown_end, verdict = str(error), _judge(transcript)
    if (summed_up := _with_summary(transcript, game.run, verdict)) != transcript:
        transcript, verdict = summed_up, _judge(summed_up)
    name = _name(str(game.run["gameId"]), verdict.seed)
    transcript, body = fitted(transcript)
    return Imported(name, body, transcript.model, verdict, unknown_end, truncation_notice(transcript))


def _ended(transcript: Transcript, run: Row) -> tuple[Transcript, Accepted]:
    """Add the final state and judge the result. Raises _UnknownEnd if that state would cost the game its place."""
    ended = replace(transcript, final_state=_final_state(transcript, run), final_state_derived=True)
    try:
        verdict = _judge(ended)
    except Skipped:
        raise _UnknownEnd("the state that the moves give does not fit the recorded ones") from None
    if verdict.difference and not _judge(transcript).difference:
        raise _UnknownEnd("the state that the moves give differs from the replay")
    return ended, verdict


def _judge(transcript: Transcript) -> Accepted:
    """Verify a transcript by way of its bytes, as a board will. Raises Skipped."""
    _, body = fitted(transcript)
    if len(body) > MAX_BODY_BYTES:
        raise Skipped(f"too large: over {MAX_BODY_BYTES // 2**20} MiB")
    try:
        verdict = verify(decode_transcript(body))
    except MalformedTranscript as error:
        raise Skipped(str(error)) from None
    if isinstance(verdict, Refusal):
        raise Skipped(f"refused by the checks: {refusal_detail(verdict.code, verdict.message)}")
    return verdict


def _name(game_id: str, seed: str) -> str:
    """Name the game's file. The name rests on nothing that a later import may change, and is never a bench game's."""
    return f"evalatro-{re.sub(r'[^A-Za-z0-9]', '', seed)[:40]}-{hashlib.sha256(game_id.encode()).hexdigest()[:16]}"


def transcript_of(game: EvalatroGame, model_ids: Mapping[str, str]) -> Transcript:
    """Make a transcript of only what the store recorded. Raises Skipped.

    `model_ids` is by case-folded name, since the store has a model's name alone.
    """
    if len(game.moves) > MAX_MOVES:
        raise Skipped(f"it has {len(game.moves):,} moves, and a transcript holds at most {MAX_MOVES:,}")
    moves = [_move(index, row) for index, row in enumerate(game.moves)]
    record = _record(game.run, moves)
    name = record["model"]
    document = {
        "schemaVersion": 1,
        "evalVersion": "imported from Evalatro",  # no release has a space in its version, so it is never official
        "codeHash": f"sha256:{'0' * 64}",
        "submittedAt": record["ts"],
        "model": {
            "name": name,
            "modelId": model_ids.get(name.casefold(), name),
            "baseURLHost": "",
            "mode": _mode(moves),
        },
        "config": {key: record.get(key) for key in ("deck", "stake", "seed", "targetAnte")},
        "runRecord": record,
        "moves": moves,
        "clientMeta": {},
    }
    try:
        return msgspec.convert(document, Transcript, strict=False)
    except msgspec.ValidationError as error:
        raise Skipped(f"its row in `runs` is damaged: {error}") from None


def _with_summary(transcript: Transcript, run: Row, verdict: Accepted) -> Transcript:
    """Fill in the figures of the summary that the row lacks, from the verdict."""
    tally = verdict.tally
    derived: dict[str, dict[str, Any]] = {
        "maxAnte": {"max_ante": tally.max_ante},
        "finalRound": {"final_round": tally.final_round},
        "finalMoney": {"final_money": tally.final_money},
        "won": {"won": verdict.outcome == "won"},
        "outcome": {"outcome": verdict.outcome},
        "score": {"score": verdict.evalatro_score},
    }
    lacking = {key: value for column, field in derived.items() if column not in run for key, value in field.items()}
    return replace(transcript, run_record=replace(transcript.run_record, **lacking))


def _move(index: int, row: Row) -> Move:
    fields = dict(row)
    for name in filter(row.get, _JSON_COLUMNS):
        try:
            fields[name] = msgspec.json.decode(readable_json(str(row[name]).encode()))
        except (msgspec.DecodeError, RecursionError) as error:
            raise Skipped(f"{move_name(index)}: its `{name}` is damaged JSON: {error}") from None
    try:
        kept = {name: value for name, value in fields.items() if value != "" or name not in _JSON_COLUMNS}
        return msgspec.convert(kept, Move, strict=False)
    except msgspec.ValidationError as error:
        raise Skipped(f"{move_name(index)} is damaged: {error}") from None


def _record(run: Row, moves: list[Move]) -> dict[str, Any]:
    if not str(run.get("model", "")).strip():
        raise Skipped("its row in `runs` names no model")
    first, last = moves[0], moves[-1]
    from_moves = {
        "seed": first.state.seed,
        "deck": first.state.deck,
        "stake": first.state.stake,
        "actions": len(moves),
        "illegalActions": sum(move.refused for move in moves),
        "ts": first.ts or 0,
        "durationMs": last.ts - first.ts if last.ts and first.ts else 0,
    }
    unknown_usage = dict.fromkeys(_USAGE, 0) | {
        "tokensPartial": "tokensIn" not in run or "tokensOut" not in run,
        "costPartial": "costUsd" not in run,
    }
    # SQLite turns digits into a number in a column that is not declared as text.
    texts = {name: str(run[name]) for name in ("gameId", "model", "seed") if name in run}
    return _BLANK_SUMMARY | from_moves | unknown_usage | run | texts


def _mode(moves: list[Move]) -> str:
    """Infer the mode, which the store does not keep. A legal move that came without a tool call was written as JSON."""
    calls = {(move.diagnostic or {}).get("rawToolCallsCount") == 0 for move in moves if not move.refused}
    return "json" if calls == {True} else "tools"


def _final_state(transcript: Transcript, run: Row) -> State:
    """Work out the state after the last move, and check it against the run's row. Raises _UnknownEnd."""
    last = transcript.moves[-1]
    state = last.state if last.refused else _on_the_engine(transcript)
    ending = "won" if state.ante > transcript.target_ante else "lost" if state.state == GAME_OVER else None
    recorded = transcript.run_record
    if "outcome" in run and ending != (recorded.outcome if recorded.outcome in ("won", "lost") else None):
        raise _UnknownEnd(f"the store says {recorded.outcome}, but the moves leave the game {ending or 'unfinished'}")
    # A win's last state may have been taken before its money had settled, and too much hangs on it to let it go.
    figures = {"finalRound": (recorded.final_round, state.round), "finalMoney": (recorded.final_money, state.money)}
    for column, (stored, derived) in figures.items():
        if column in run and stored != derived and ending != "won":
            raise _UnknownEnd(f"the store's {column} is {stored}, but the moves give {derived}")
    return state


def _on_the_engine(transcript: Transcript) -> State:
    """Replay the game, and return its last state as Evalatro would have recorded it."""
    replayer, difference = best_replayer(transcript, facts_of(transcript.states()))
    if difference or not replayer.game:
        raise _UnknownEnd("the engine cannot follow the game to its end")
    raw = game_state(replayer.game.run)
    state = observe(raw)
    if not any(card.key == STONE_KEY for seen in transcript.states() for card in seen.hand_cards):
        state = replace(
            state,
            hand_cards=_with_stone_faces(state.hand_cards, raw.get("hand")),
            pack=state.pack and Pack(_with_stone_faces(state.pack.cards, raw.get("pack"))),
        )
    return _shaped_like(transcript.moves[-1].state, state)


def _with_stone_faces(cards: tuple[Card, ...], area: Any) -> tuple[Card, ...]:
    """Show the suit and rank under each Stone card, as Evalatro does."""
    return tuple(
        replace(card, key=raw["key"], suit=raw["value"]["suit"], rank=raw["value"]["rank"])
        if card.key == STONE_KEY
        else card
        for card, raw in zip(cards, area["cards"] if cards else (), strict=True)
    )


def _shaped_like(recorded: State, state: State) -> State:
    """Drop from `state` the fields that this client left out of its own."""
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
