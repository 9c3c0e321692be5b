"""A snapshot's tables, made again from its runs."""

from collections.abc import Iterator

from runner.auditing.findings import differing
from shared_scoring.leaderboard.snapshot import TABLES, SnapshotEntry, SnapshotRun, TableMaker, TrackTable
from shared_scoring.verdict import Track


class TableCheck:
    """It adds up only the entries that the tables list, so their size bounds its memory."""

    def __init__(self, stated: list[TrackTable]) -> None:
        self._stated = stated
        self._listed = {entry.entry_id for table in stated for entry in table.entries}
        self._maker = TableMaker()

    def add(self, run: SnapshotRun) -> str | None:
        """Gives why the run has no place in the tables, if it has none."""
        if not 0 <= run.verdict.score <= 100:
            return f"its score of {run.verdict.score:g} is not from 0 to 100"
        if run.cell.entry.id not in self._listed:
            return f"its entry is not in {TABLES}"
        self._maker.add(run)
        return None

    def differences(self) -> Iterator[tuple[str, str]]:
        tables = self._maker.tables()
        made = {(table.track, entry.entry_id): entry for table in tables for entry in table.entries}
        for table in self._stated:
            for entry in table.entries:
                place = _place(table.track, entry)
                if found := made.pop((table.track, entry.entry_id), None):
                    yield from ((place, what) for _, what in differing(entry, found))
                else:
                    yield place, "it is listed twice, or has no runs on this track"
        if _order(self._stated) != _order(tables):
            yield TABLES, "its tracks and entries are not those that the runs give, in that order"


def _place(track: Track, entry: SnapshotEntry) -> str:
    return f"entry {entry.entry_id} ({entry.model} on {track.game},{track.deck},{track.stake},{track.target_ante})"


def _order(tables: list[TrackTable]) -> list[tuple[Track, list[str]]]:
    return [(table.track, [entry.entry_id for entry in table.entries]) for table in tables]
