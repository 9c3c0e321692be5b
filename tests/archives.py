"""Reading a snapshot's zip."""

import hashlib
import io
import zipfile
from typing import NamedTuple

from msgspec import json

from shared_scoring.leaderboard.snapshot import (
    CHECKS,
    MANIFEST,
    OPEN,
    RUNS,
    TABLES,
    OpenEntry,
    SnapshotCheck,
    SnapshotManifest,
    SnapshotRun,
    TieredTable,
    TrackTable,
    transcript_path,
)
from shared_scoring.leaderboard.snapshot_tables import tables_of


class OpenedArchive(NamedTuple):
    manifest: SnapshotManifest
    tables: list[TrackTable]
    runs: list[SnapshotRun]
    files: dict[str, bytes]

    def remade_tables(self):
        return remade_tables(self.runs, self.manifest.ranking, self.files)


def remade_tables(runs, ranking, files):
    checks = json.Decoder(SnapshotCheck).decode_lines(files.get(CHECKS, b""))
    begun = json.Decoder(OpenEntry).decode_lines(files.get(OPEN, b""))
    return tables_of(runs, ranking, [line.check for line in checks], [line.key for line in begun])


def download(client, name):
    reply = client.get("/api/snapshot", params={"name": name}).raise_for_status()
    assert int(reply.headers["content-length"]) == len(reply.content)
    assert reply.headers["etag"] == f'"{sha256(reply.content)}"'
    return reply.content


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def opened(content):
    """Checks that it has just the files that it lists, in order, each with its hash."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.decode(files[MANIFEST], type=SnapshotManifest)
    runs = json.Decoder(SnapshotRun).decode_lines(files[RUNS])
    listed = manifest.files | {transcript_path(run.id): run.transcript for run in runs if not run.purged}
    assert list(files) == [MANIFEST, *listed]
    assert all((sha256(files[path]), len(files[path])) == (its.sha256, its.size) for path, its in listed.items())
    assert (manifest.runs, manifest.purged) == (len(runs), sum(run.purged for run in runs))
    tables = json.decode(files[TABLES], type=list[TieredTable if manifest.ranking > 1 else TrackTable])
    return OpenedArchive(manifest, [TrackTable(track=one.track, entries=one.entries) for one in tables], runs, files)


def figures(tables):
    """What no purge may change, in no order."""
    names = ("standing", "leading", "rank", "rank_range", "mean", "interval", "attempts", "scored", "won")
    names += ("tier", "spot_check", "led", "withdrawn", "withdrawn_mean", "entries_begun", "entries_begun_by_anyone")
    return sorted(
        repr([table.track, *(getattr(entry, name, None) for name in names)])
        for table in tables
        for entry in table.entries
    )
