"""Draws a bench: its lines and tables, a bar for the matrix with the running cost, and one for each game in play."""

from collections.abc import Callable
from typing import Self

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Column

from runner.session.folder import GameKey
from shared_scoring.referee.record import GameRecord
from shared_scoring.text.formatting import counted
from shared_scoring.transcript.codec import printable


class Screen:
    """Standard output, on which lines and tables can be printed above the bars."""

    def __init__(self) -> None:
        self.console = Console(markup=False, highlight=False, emoji=False)

    def say(self, *lines: str) -> None:
        """Print lines unwrapped, and without any control characters that a model or a board put in them."""
        for line in lines:
            self.console.print(printable(line), soft_wrap=True)

    def show(self, *tables: RenderableType) -> None:
        self.console.print("", *tables)


class BenchProgress:
    """Shows the bars while it is entered. Away from a terminal it shows nothing."""

    def __init__(self, console: Console, games: int, finished: int, spent: Callable[[], str]) -> None:
        label, detail = (
            TextColumn("{task.description}", markup=False),
            TextColumn("{task.fields[detail]}", markup=False, table_column=Column(overflow="fold")),
        )
        self._bars = Progress(
            label,
            BarColumn(),
            TimeElapsedColumn(),
            detail,
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._games, self._finished, self._spent = games, finished, spent
        self._matrix = self._bars.add_task("All games", total=games, detail="")
        self._playing: dict[GameKey, TaskID] = {}
        self._update_matrix()

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bars.stop()

    def begin(self, key: GameKey, label: str, record: GameRecord) -> None:
        """Add a game's bar."""
        detail = f"resuming after {counted(len(record.moves), 'move')}" if record.moves else ""
        self._playing[key] = self._bars.add_task(label, total=record.target_ante, detail=detail)

    def move(self, key: GameKey, record: GameRecord) -> None:
        """Bring a game's bar and the running cost up to date."""
        ante = record.state.ante
        self._bars.update(
            self._playing[key], completed=max(0, ante - 1), detail=f"ante {ante}, move {len(record.moves)}"
        )
        self._update_matrix()

    def end(self, key: GameKey, *, finished: bool) -> None:
        """Remove the bar of a game that has ended or paused."""
        if key in self._playing:
            self._bars.remove_task(self._playing.pop(key))
        self._finished += finished
        self._update_matrix()

    def _update_matrix(self) -> None:
        self._games = max(self._games, self._finished + len(self._playing))  # A study adds games as it goes.
        detail = f"{self._finished} of {self._games}, cost {self._spent()}"
        self._bars.update(self._matrix, total=self._games, completed=self._finished, detail=detail)
