"""Fuzz the API with schemathesis, on a board of its own on loopback. Arguments go to `schemathesis run`."""

import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.boards import running_board
from tests.games import honest_body
from tests.hosted_player import HostedPlayer

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# No generated id would name a run or a hosted game, so these routes would only ever answer 404.
CONFIG = """
[[operations]]
include-path = ["/api/moves", "/api/transcript"]
parameters = {{ game = "{run}" }}

[[operations]]
include-path = ["/api/games", "/api/games.csv"]
parameters = {{ model = "test-model" }}

[[operations]]
include-path = ["/api/hosted/{{gameId}}", "/api/hosted/{{gameId}}/moves"]
parameters = {{ gameId = "{played.id}" }}
headers = {{ Authorization = "{played.key[Authorization]}" }}

[[operations]]
include-path = "/api/hosted/{{gameId}}/resign"
parameters = {{ gameId = "{resigned.id}" }}
headers = {{ Authorization = "{resigned.key[Authorization]}" }}

[[operations]]
include-path = "/api/hosted"
headers = {{ Authorization = "{resigned.key[Authorization]}" }}
"""

if __name__ == "__main__":
    with running_board(RATE_LIMIT="off", INGEST_KEY="fuzz") as board, tempfile.TemporaryDirectory() as scratch:
        with httpx.Client(base_url=board.url, trust_env=False, timeout=60) as client:
            run = client.post("/api/runs", json=honest_body()).json()["runId"]
            config = CONFIG.format(run=run, played=HostedPlayer(client), resigned=HostedPlayer(client))
        Path(scratch, "schemathesis.toml").write_text(config)
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{board.url}/openapi.json", "--url", board.url]
        command += ["--checks", CHECKS, "--exclude-path-regex", "^/events", "--header", "X-Ingest-Key: fuzz"]
        sys.exit(subprocess.run([*command, *sys.argv[1:]], cwd=scratch, timeout=300).returncode)
