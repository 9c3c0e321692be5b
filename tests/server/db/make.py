"""Write a backup of a small board, for later releases to open: `python -m tests.server.db.make FILE`."""

import sys
from pathlib import Path

from server.db.backups import back_up
from tests.boards import board_client, fresh_database, run_async, sql
from tests.games import honest_body, impossible_body, long_body
from tests.maintaining import act

KEY = {"Authorization": "Bearer " + "first-release-" * 3}


def make(path):
    url = fresh_database()
    with board_client(url) as client:
        for body, headers in (
            (honest_body("BENCH01", "alpha"), {}),
            (honest_body("BENCH02", "alpha"), KEY),
            (honest_body("BENCH03", "alpha"), KEY),
            (long_body("BENCH01", "beta"), KEY),
        ):
            client.post("/api/runs", json=body, headers=headers).raise_for_status()
        assert client.post("/api/runs", json=impossible_body()).status_code == 422
    [(hidden,)] = sql(url, "SELECT id FROM runs WHERE seed = 'BENCH03'")
    act(url, "hide", hidden)
    run_async(back_up(url, path))
    path.chmod(0o644)


if __name__ == "__main__":
    make(Path(sys.argv[1]))
