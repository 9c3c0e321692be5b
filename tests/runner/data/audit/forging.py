"""What a forger can do to a snapshot's archive."""

import hashlib
import io
import json
import zipfile

import msgspec
from click.testing import CliRunner

from runner.cli import main
from shared_scoring.leaderboard.snapshot import MANIFEST, RUNS, TABLES, SnapshotRun, tables_of, transcript_path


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
        self.tables = msgspec.to_builtins(tables_of(msgspec.convert(self.runs, list[SnapshotRun])))

    def mended(self):
        """The zip, with every hash and count made to match."""
        for run in self.runs:
            if content := self.files.get(transcript_path(run["id"])):
                run["transcript"] = _hash(content)
        self.files[TABLES] = json.dumps(self.tables).encode()
        self.files[RUNS] = "\n".join(map(json.dumps, self.runs)).encode()
        self.manifest |= {"runs": len(self.runs), "files": {name: _hash(self.files[name]) for name in (TABLES, RUNS)}}
        self.files[MANIFEST] = json.dumps(self.manifest).encode()
        return zipped(self.files.items())
