"""Reading a snapshot's zip."""

import hashlib
import io
import zipfile
from typing import NamedTuple

from msgspec import json

from shared_scoring.leaderboard.snapshot import (
    MANIFEST,
    RUNS,
    TABLES,
    SnapshotManifest,
    SnapshotRun,
    TrackTable,
    transcript_path,
)


class OpenedArchive(NamedTuple):
    manifest: SnapshotManifest
    tables: list[TrackTable]
    runs: list[SnapshotRun]
    files: dict[str, bytes]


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
    listed = manifest.files | {transcript_path(run.id): run.transcript for run in runs if not run.withdrawn}
    assert list(files) == [MANIFEST, *listed]
    assert all((sha256(files[path]), len(files[path])) == (its.sha256, its.size) for path, its in listed.items())
    assert (manifest.runs, manifest.withdrawn) == (len(runs), sum(run.withdrawn for run in runs))
    return OpenedArchive(manifest, json.decode(files[TABLES], type=list[TrackTable]), runs, files)


def figures(tables):
    """What no purge may change, in no order."""
    names = ("standing", "leading", "rank", "rank_range", "mean", "interval", "attempts", "scored", "won")
    return sorted(
        repr([table.track, *(getattr(entry, name) for name in names)]) for table in tables for entry in table.entries
    )
