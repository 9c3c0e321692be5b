"""The tables that follow from a snapshot's runs, by the ranking that made it.

An audit and a purge make the tables of old snapshots anew, so what one ranking gives must never change. When the
board's rules do, raise `RANKING` and keep the earlier rules here. A test pins each ranking's tables.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import asdict, replace

from shared_scoring.leaderboard.evidence import Check
from shared_scoring.leaderboard.names import name_in_row
from shared_scoring.leaderboard.ranking import TRUSTED, EntryKey
from shared_scoring.leaderboard.snapshot import RANKING, SnapshotEntry, SnapshotRun, TieredEntry, TrackTable
from shared_scoring.leaderboard.table import Entry, Names, Table, is_abandoned, leaderboard, ranked, run_totals
from shared_scoring.verdict import Tally, Track

# Stands for every run that no check covers, so that their ids need not be kept. No run has it as its id.
_UNCHECKED = "*"
# Of a run's tally, a snapshot keeps only the cost, and its tables show no figure that needs the rest.
_NO_TALLY = Tally(
    max_ante=0,
    final_round=0,
    final_money=0,
    actions=0,
    illegal_actions=0,
    ended_by=None,
    duration_ms=0,
    tokens_in=None,
    tokens_out=None,
    cost_usd=None,
)


class SnapshotTables:
    """Takes a snapshot's runs in their order, and keeps little more of each than its score."""

    def __init__(self, ranking: int = RANKING, checks: Iterable[Check] = (), begun: Iterable[EntryKey] = ()) -> None:
        standing = list(checks)
        self._tiered = ranking > 1
        self._table = Table(checks=standing, begun=begun)
        self._checked = {run_id for check in standing for run_id in check.games}
        self._added = 0

    def add(self, run: SnapshotRun) -> None:
        self._added += 1
        verdict = run.verdict
        name = name_in_row(run.model, verdict.model_id, run.model_id) if self._tiered else run.model
        totals = run_totals(
            run.cell,
            Names(self._added, name, verdict.setup, run.handle, purged=run.purged),
            verdict,
            replace(_NO_TALLY, cost_usd=verdict.cost_usd),
            counted=run.counts,
            waiting=run.waiting,
            withdrawn=run.withdrawn,
            abandoned=self._tiered and is_abandoned(verdict.flags),
            led=run.led,
            run_id=run.id if run.id in self._checked else _UNCHECKED,
        )
        self._table.add(totals)

    def tables(self) -> list[TrackTable]:
        """Return the content of `TABLES`."""
        rows = self._table.rows()
        entries = (entry for own in leaderboard(rows) for entry in own) if self._tiered else _first_ranking(rows)
        tracks: defaultdict[Track, list[SnapshotEntry]] = defaultdict(list)
        for entry in entries:
            tracks[entry.standing.row.track].append(_archived(entry, TieredEntry if self._tiered else SnapshotEntry))
        return [TrackTable(track=track, entries=own) for track, own in tracks.items()]


def tables_of(
    runs: Iterable[SnapshotRun], ranking: int = RANKING, checks: Iterable[Check] = (), begun: Iterable[EntryKey] = ()
) -> list[TrackTable]:
    """Return the tables that follow from all of a snapshot's runs."""
    tables = SnapshotTables(ranking, checks, begun)
    for run in runs:
        tables.add(run)
    return tables.tables()


def _first_ranking(rows: list[list[Entry]]) -> Iterator[Entry]:
    """Yield the entries as release 0.6.0 ranked them: one leads each row, and all rows are ranked together."""
    others, leaders = {}, []
    for own in rows:
        ordered = sorted(own, key=_first_claim)
        leader, *rest = (_without_tier(entry, leading=not place) for place, entry in enumerate(ordered))
        leaders.append(leader)
        others[leader.standing.row] = rest
    for leader in ranked(leaders):
        yield from (leader, *others[leader.standing.row])


def _first_claim(entry: Entry) -> tuple[bool, bool, bool, float, EntryKey]:
    standing = entry.standing
    return standing.status != "ranked", standing.mean is None, not standing.trusted, standing.since, standing.entry


def _without_tier(entry: Entry, *, leading: bool) -> Entry:
    handle = None if entry.row.submitter == TRUSTED else entry.row.handle
    return Entry(replace(entry.standing, tier="self_reported"), replace(entry.row, leading=leading, handle=handle))


def _archived(entry: Entry, kind: type[SnapshotEntry]) -> SnapshotEntry:
    fields = asdict(entry.row)
    fields.update(mean=entry.row.avg_score, other_seeds=entry.standing.row.other_seeds)
    return kind(**{name: fields[name] for name in kind.__struct_fields__})
