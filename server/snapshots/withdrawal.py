"""What a purge does to snapshots: the run's transcript and names go, and its figures stay."""

import asyncio
from collections.abc import Callable, Iterator

import msgspec
from msgspec.structs import replace

from server.db.pool import Database
from server.snapshots import catalogue, files
from server.snapshots.writing import RunList, seal
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from shared_scoring.leaderboard.snapshot import RUNS, SnapshotRun, transcript_path

_WITHDRAWN = "withdrawn"
_NOTE = "UPDATE snapshots SET withdrawn = array_append(withdrawn, $2) WHERE number = $1"
_DECODER = msgspec.json.Decoder(SnapshotRun)


async def withdraw(database: Database, run_id: str) -> list[str]:
    """Gives the names of the snapshots that held the run. For a transaction of `writing.changing`."""
    held = await catalogue.holding(database, run_id)
    for number, manifest, sha256, *_ in held:
        listed = await asyncio.to_thread(_listed_without, await files.body_of(database, number, RUNS), run_id)
        await files.remove(database, number, [transcript_path(run_id)])
        await database.fetch(_NOTE, number, run_id)
        await seal(database, number, replace(manifest, first_sha256=manifest.first_sha256 or sha256), listed)
    return [snapshot.manifest.name for snapshot in held]


def _listed_without(body: bytes, run_id: str) -> RunList:
    listed = RunList()
    for run in _without(lambda: map(_DECODER.decode, files.inflated_lines(body)), run_id):
        listed.add(run)
    return listed


def _without(runs: Callable[[], Iterator[SnapshotRun]], run_id: str) -> Iterator[SnapshotRun]:
    """A model id or a seed may be the very thing that was private, so it goes with the last run that bears it."""

    def is_gone(run: SnapshotRun) -> bool:
        return run.withdrawn or run.id == run_id

    rows: dict[tuple[str, str], tuple[str, str]] = {}
    seeds: dict[str, str] = {}
    for run in filter(is_gone, runs()):
        rows.setdefault((run.model_id, run.verdict.effort), (f"{_WITHDRAWN}-{run.id}", ""))
        if run.verdict.seed not in RANKED_SEEDS:
            seeds.setdefault(run.verdict.seed, f"{_WITHDRAWN}-{run.id}")
    for run in runs():
        if not is_gone(run):
            rows.pop((run.model_id, run.verdict.effort), None)
            seeds.pop(run.verdict.seed, None)

    for run in runs():
        if not is_gone(run):
            yield run
            continue
        row, seed = (run.model_id, run.verdict.effort), seeds.get(run.verdict.seed, run.verdict.seed)
        model_id, effort = rows.get(row, row)
        verdict = replace(run.verdict, run_hash="", model_id=model_id, effort=effort, seed=seed, setup=_WITHDRAWN)
        yield replace(
            run, withdrawn=True, transcript=None, verdict=verdict, model=_WITHDRAWN, model_id=model_id, handle=None
        )
