"""A game's rows as a transcript, holding only what the store recorded."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from runner.importing.store import EvalatroGame, Row, Skipped
from shared_scoring.text.formatting import move_name
from shared_scoring.transcript.codec import readable_json
from shared_scoring.transcript.schema import MAX_MOVES, Move, Transcript
from shared_scoring.verdict import Accepted

_JSON_COLUMNS = ("state", "args", "diagnostic")
_USAGE = ("tokensIn", "tokensOut", "costUsd")
# An older store may lack these. They stand in until `with_summary` has the verdict's.
_BLANK_SUMMARY = {"maxAnte": 0, "finalRound": 0, "finalMoney": 0, "won": False, "outcome": "error", "score": 0}


def transcript_of(game: EvalatroGame, model_ids: Mapping[str, str]) -> Transcript:
    """`model_ids` is by case-folded name, since the store has a model's name alone. Raises Skipped."""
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


def with_summary(transcript: Transcript, run: Row, verdict: Accepted) -> Transcript:
    """Where the row lacks a figure of the summary, the one that the moves give."""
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
    """The store does not say, but a legal move that came without a tool call was written as JSON."""
    calls = {(move.diagnostic or {}).get("rawToolCallsCount") == 0 for move in moves if not move.refused}
    return "json" if calls == {True} else "tools"
