"""Reads Evalatro's `bench.db`.

SQLite writes beside a store in WAL mode even to read it, and its `immutable` mode overlooks the log. So only a private
copy is ever opened.
"""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.faults import Fault

Row = dict[str, Any]  # by Evalatro's field names; a null or a column that the store lacks is left out

RUN_COLUMNS = (
    *("gameId", "model", "seed", "deck", "stake", "targetAnte", "maxAnte", "finalRound", "finalMoney", "won"),
    *("outcome", "score", "actions", "illegalActions", "durationMs", "tokensIn", "tokensOut", "costUsd", "error", "ts"),
)
MOVE_COLUMNS = (
    *("gameId", "step", "ts", "state", "tool", "args", "reasoning", "illegal", "finishReason", "diagnostic"),
    *("tokensIn", "tokensOut", "costUsd"),
)
_COLUMNS = {"runs": RUN_COLUMNS, "moves": MOVE_COLUMNS}
_NEEDED = {"runs": ("gameId", "model"), "moves": ("gameId", "state", "tool", "args", "illegal")}

_MAGIC = b"SQLite format 3\0"
_LOGS = ("-wal", "-journal")
_COPY_TRIES = 3


class UnreadableStore(Fault):
    """No game can be read from the store."""


class Skipped(Exception):
    """This game cannot be imported. The message says why."""


@dataclass(frozen=True)
class EvalatroGame:
    """A game's row in `runs`, and its rows in `moves`."""

    run: Row
    moves: list[Row]


class Store:
    """An open copy of the store. `missing_columns` are those that an older Evalatro did not write."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._columns = {table: self._columns_of(table) for table in _COLUMNS}
        self.missing_columns = [
            f"{table}.{name}" for table, names in _COLUMNS.items() for name in names if name not in self._columns[table]
        ]
        self.game_ids: list[object] = [
            game_id
            for (game_id,) in connection.execute(
                "SELECT gameId FROM (SELECT gameId, 0 AS part, rowid AS place FROM runs"
                " UNION ALL SELECT gameId, 1, min(rowid) FROM moves WHERE gameId NOT IN"
                " (SELECT gameId FROM runs WHERE gameId IS NOT NULL) GROUP BY gameId)"
                " GROUP BY gameId ORDER BY min(part), min(place)"
            )
        ]

    def game(self, game_id: object) -> EvalatroGame:
        """Read one game's rows. Raises Skipped if they are damaged or incomplete."""
        try:
            runs, moves = self._rows("runs", game_id), self._rows("moves", game_id)
        except sqlite3.Error as error:
            raise Skipped(f"its rows are damaged: {error}") from None
        if game_id is None:
            raise Skipped("its rows have no gameId")
        if not runs:
            raise Skipped("it has moves but no row in `runs`: Evalatro was stopped during it, or is still playing it")
        if not moves:
            raise Skipped("it has no moves")
        return EvalatroGame(runs[-1], moves)

    def _rows(self, table: str, game_id: object) -> list[Row]:
        names = self._columns[table]
        query = f"SELECT {', '.join(names)} FROM {table} WHERE gameId = ? ORDER BY rowid"
        return [
            {name: _text(value) for name, value in zip(names, row, strict=True) if value is not None}
            for row in self._connection.execute(query, (game_id,))
        ]

    def _columns_of(self, table: str) -> list[str]:
        present = {row[1].lower() for row in self._connection.execute(f"PRAGMA table_info({table})")}
        if not present:
            raise UnreadableStore(f"it is not Evalatro's store: it has no table `{table}`")
        if lacking := [f"`{name}`" for name in _NEEDED[table] if name.lower() not in present]:
            raise UnreadableStore(f"no game can be rebuilt, as its table `{table}` lacks {', '.join(lacking)}")
        return [name for name in _COLUMNS[table] if name.lower() in present]


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    """Open a temporary copy of the store for the length of the block. Raises UnreadableStore."""
    with ExitStack() as stack:
        try:
            _check_kind(path)
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="anteproof-")), "bench.db")
            _copy(path.resolve(), copy)
            connection = stack.enter_context(closing(sqlite3.connect(copy)))
            connection.text_factory = _text
            _index(connection)
            store = Store(connection)
        except OSError as error:
            raise UnreadableStore(f"{path}: it cannot be read and copied: {error.strerror or error}") from None
        except sqlite3.Error as error:
            raise UnreadableStore(f"{path}: the database is damaged: {error}") from None
        except UnreadableStore as error:
            raise UnreadableStore(f"{path}: {error}") from None
        yield store


def _check_kind(path: Path) -> None:
    if path.is_dir():
        raise UnreadableStore("it is a folder; name the store itself, which is bench/bench.db in Evalatro's folder")
    if not path.exists():
        raise UnreadableStore("there is no such file")
    with path.open("rb") as file:
        start = file.read(len(_MAGIC))
    if start != _MAGIC:
        raise UnreadableStore("it is not an SQLite database" if start else "it is empty")


def _copy(source: Path, target: Path) -> None:
    """Copy the store and its logs, as they all were at one moment."""
    files = {Path(f"{source}{ending}"): Path(f"{target}{ending}") for ending in ("", *_LOGS)}
    for _ in range(_COPY_TRIES):
        before = list(map(_stamp, files))
        for original, copy in files.items():
            try:
                shutil.copyfile(original, copy)
            except FileNotFoundError:
                copy.unlink(missing_ok=True)
        if before == list(map(_stamp, files)):
            return
    raise UnreadableStore("it keeps changing; stop Evalatro, and import it again")


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns


def _index(connection: sqlite3.Connection) -> None:
    """Index the moves by game. Without that, each game may cost a scan of them all."""
    with suppress(sqlite3.Error):  # whatever is wrong with the table is reported when it is read
        connection.execute("CREATE INDEX moves_of_a_game ON moves (gameId)")


def _text(value: Any) -> Any:
    return value.decode(errors="replace") if isinstance(value, bytes) else value
