"""Fuzz the API with schemathesis, on a board of its own on loopback. Arguments go to `schemathesis run`."""

import subprocess
import sys
import tempfile

import httpx

from tests.boards import running_board
from tests.games import honest_body

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"

if __name__ == "__main__":
    with running_board(RATE_LIMIT="off", INGEST_KEY="fuzz") as board, tempfile.TemporaryDirectory() as scratch:
        httpx.post(f"{board.url}/api/runs", json=honest_body(), trust_env=False, timeout=60).raise_for_status()
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{board.url}/openapi.json", "--url", board.url]
        command += ["--checks", CHECKS, "--exclude-path-regex", "^/events", "--header", "X-Ingest-Key: fuzz"]
        sys.exit(subprocess.run([*command, *sys.argv[1:]], cwd=scratch, timeout=300).returncode)
