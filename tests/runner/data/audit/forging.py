"""What a forger can do to a snapshot's archive."""

import hashlib
import io
import json
import zipfile

import msgspec
from click.testing import CliRunner

from runner.cli import main
from shared_scoring.leaderboard.snapshot import CHECKS, MANIFEST, RUNS, TABLES, SnapshotRun, transcript_path
from tests.archives import remade_tables


def audited(source, jobs=1):
    return CliRunner().invoke(main, ["audit", str(source), "--jobs", str(jobs)], catch_exceptions=False)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return buffer.getvalue()


def _hash(content):
    return {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content)}


class Forgery:
    def __init__(self, archive):
        with zipfile.ZipFile(io.BytesIO(archive)) as source:
            self.files = {name: source.read(name) for name in source.namelist()}
        self.manifest, self.tables = json.loads(self.files[MANIFEST]), json.loads(self.files[TABLES])
        self.runs = [json.loads(line) for line in self.files[RUNS].splitlines()]
        self.checks = [json.loads(line) for line in self.files.get(CHECKS, b"").splitlines()]

    def run(self, model):
        return next(run for run in self.runs if run["model"] == model)

    def entry(self, model):
        return next(entry for table in self.tables for entry in table["entries"] if entry["model"] == model)

    def edit_transcript(self, model, edit):
        path = transcript_path(self.run(model)["id"])
        body = json.loads(self.files[path])
        edit(body)
        self.files[path] = json.dumps(body).encode()

    def drop(self, model):
        run = self.run(model)
        self.runs.remove(run)
        del self.files[transcript_path(run["id"])]

    def clone(self, model, **changes):
        run = self.run(model)
        self.runs.append(run | {"id": "c" * 24} | changes)
        self.files[transcript_path(self.runs[-1]["id"])] = self.files[transcript_path(run["id"])]

    def remake_tables(self):
        self._write_checks()
        runs = msgspec.convert(self.runs, list[SnapshotRun])
        self.tables = msgspec.to_builtins(remade_tables(runs, self.manifest.get("ranking", 1), self.files))

    def _write_checks(self):
        if CHECKS in self.files:
            self.files[CHECKS] = "\n".join(map(json.dumps, self.checks)).encode()

    def mended(self):
        """The zip, with every hash and count made to match."""
        for run in self.runs:
            if content := self.files.get(transcript_path(run["id"])):
                run["transcript"] = _hash(content)
        self.files[TABLES] = json.dumps(self.tables).encode()
        self.files[RUNS] = "\n".join(map(json.dumps, self.runs)).encode()
        self._write_checks()
        hashes = {name: _hash(self.files[name]) for name in self.manifest["files"]}
        self.manifest |= {"runs": len(self.runs), "files": hashes}
        self.files[MANIFEST] = json.dumps(self.manifest).encode()
        return zipped(self.files.items())
