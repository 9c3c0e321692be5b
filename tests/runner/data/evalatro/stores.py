"""Evalatro's store, made from the bodies that its runner would have submitted."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from click.testing import CliRunner

from runner.cli import main
from runner.session.transcript_files import read_transcript
from shared_scoring.verify import verify

COLUMNS = {
    "runs": dict.fromkeys(["gameId", "model", "seed", "deck", "stake", "outcome", "error", "source"], "TEXT")
    | dict.fromkeys(["targetAnte", "maxAnte", "finalRound", "finalMoney", "won", "actions", "illegalActions"], "INT")
    | dict.fromkeys(["durationMs", "tokensIn", "tokensOut", "ts", "official"], "INT")
    | dict.fromkeys(["score", "costUsd"], "REAL"),
    "moves": dict.fromkeys(["gameId", "model", "seed", "state", "tool", "args", "reasoning", "illegal"], "TEXT")
    | dict.fromkeys(["finishReason", "diagnostic"], "TEXT")
    | dict.fromkeys(["step", "ts", "tokensIn", "tokensOut"], "INT")
    | {"costUsd": "REAL"},
}


def runner(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), env={"RUNS_DIR": "runs"}, catch_exceptions=False)


def fill(connection, bodies, without=()):
    """`without` names columns, as in `runs.score`."""
    kept = {table: [name for name in names if f"{table}.{name}" not in without] for table, names in COLUMNS.items()}

    def insert(table, row):
        marks = ", ".join("?" * len(kept[table]))
        connection.execute(f"INSERT INTO {table} VALUES (NULL, {marks})", [row.get(name) for name in kept[table]])

    for table, names in kept.items():
        columns = ", ".join(f"{name} {COLUMNS[table][name]}" for name in names)
        connection.execute(f"CREATE TABLE IF NOT EXISTS {table} (id INTEGER PRIMARY KEY AUTOINCREMENT, {columns})")
    for body in bodies:
        record = body["runRecord"]
        for move in body["moves"]:
            texts = {name: json.dumps(move[name]) for name in ("state", "args", "diagnostic") if name in move}
            insert("moves", {name: record[name] for name in ("gameId", "model", "seed")} | move | texts)
        insert("runs", record | {"source": "bench", "official": 1})
    connection.commit()


def make_store(bodies, path="bench.db", without=(), then=""):
    with closing(sqlite3.connect(path)) as connection:
        fill(connection, bodies, without)
        connection.executescript(then)
    return Path(path)


def kept_runs():
    """Each transcript in the runs folder and its verdict, by the client's game id."""
    transcripts = [read_transcript(path).transcript for path in Path("runs").glob("*.json.gz")]
    return {transcript.run_record.game_id: (transcript, verify(transcript)) for transcript in transcripts}
