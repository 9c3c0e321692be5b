import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest

from runner.data.export import sources
from runner.data.export.export import Export
from runner.data.export.sources import Selection
from runner.data.export.transitions import transitions
from tests.boards import ROOT
from tests.games import honest_body, long_body
from tests.runner.data.evalatro.stores import runner
from tests.runner.data.export.commands import save


@pytest.mark.parametrize(("name", "unpack"), [("out.jsonl", bytes), ("out.jsonl.gz", gzip.decompress)])
def test_a_file_gets_what_stdout_would(name, unpack):
    Path(name).write_text("old")
    result = runner("export", save(honest_body()), "-o", name)
    assert (result.stdout, result.stderr) == ("", f"Wrote 5 lines from 1 run to {name}.\n")
    assert unpack(Path(name).read_bytes()) == runner("export", "game.json").stdout_bytes


def test_an_export_that_is_empty_or_interrupted_leaves_the_old_file(monkeypatch):
    Path("out.jsonl").write_text("old")
    assert runner("export", save(honest_body()), "-o", "out.jsonl", "--min-score", 99).exit_code == 1

    def read_until_ctrl_c(path, read=sources.read_fitted):
        if path.name == "second.json":
            raise KeyboardInterrupt
        return read(path)

    monkeypatch.setattr(sources, "read_fitted", read_until_ctrl_c)
    assert runner("export", "game.json", "second.json", "-o", "out.jsonl").exit_code == 130
    assert Path("out.jsonl").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["game.json", "out.jsonl"]


def test_a_run_is_read_only_when_the_one_before_is_written():
    source = sources.from_files([Path(save(honest_body("A"))), Path("later.json")], Selection())
    lines = Export(selection=Selection(), on_problem=pytest.fail).lines(source, transitions)
    assert [line["run"]["seed"] for line in next(lines)] == ["A"] * 5
    save(honest_body("B"), "later.json")
    assert [line["run"]["seed"] for run in lines for line in run] == ["B"] * 5


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "runner", "export", save(long_body("LONG7"))]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert child.stdout.readline().startswith(b'{"run"')
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)
