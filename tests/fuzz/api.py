"""Fuzz the API with schemathesis, on a board of its own on loopback. Arguments go to `schemathesis run`.

It checks the replies against `/openapi.json`. In the environment that `transcripts.py` describes:

    /tmp/fuzz/bin/python -m tests.fuzz.api --phases fuzzing --max-examples 60
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.boards import ROOT, fresh_database, running_board
from tests.games import honest_body
from tests.maintaining import act

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# No generated id would name a run, so these routes would only ever answer 404.
CONFIG = """
[[operations]]
include-path = ["/api/moves", "/api/review", "/api/transcript"]
parameters = {{ game = "{run}" }}

[[operations]]
include-path = ["/api/games", "/api/games.csv"]
parameters = {{ model = "test-model" }}

[[operations]]
include-path = "/api/snapshot"
parameters = {{ name = "fuzzed" }}
"""

if __name__ == "__main__":
    database = fresh_database()
    with (
        running_board(DATABASE_URL=database, RATE_LIMIT="off", INGEST_KEY="fuzz") as board,
        tempfile.TemporaryDirectory() as scratch,
    ):
        stored = httpx.post(f"{board.url}/api/runs", json=honest_body(), trust_env=False, timeout=60).json()
        act(database, "snapshot", "create", "fuzzed")
        Path(scratch, "schemathesis.toml").write_text(CONFIG.format(run=stored["runId"]))
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{board.url}/openapi.json", "--url", board.url]
        command += ["--checks", CHECKS, "--exclude-path-regex", "^/events", "--header", "X-Ingest-Key: fuzz"]
        hooks = {"SCHEMATHESIS_HOOKS": "tests.fuzz.hosted_hooks", "PYTHONPATH": str(ROOT), "FUZZED_BOARD": board.url}
        sys.exit(subprocess.run([*command, *sys.argv[1:]], cwd=scratch, env=os.environ | hooks, timeout=300).returncode)
