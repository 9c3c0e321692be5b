"""Write a backup with hosted games, a review and a snapshot: `python -m tests.server.db.make_second FILE`."""

import sys
from pathlib import Path

from server.db.backups import back_up
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from tests.boards import board_client, fresh_database, run_async
from tests.games import honest_body, long_body
from tests.hosted_player import KeyHolder
from tests.maintaining import act, submit

KEY = {"Authorization": "Bearer " + "second-release-" * 3}


def make(path):
    url = fresh_database()
    with board_client(url) as client:
        for seed in RANKED_SEEDS:
            submit(client, honest_body(seed, "alpha") | {"submitter": "lab"}, "a")
        submit(client, honest_body("BENCH01", "alpha", variant=1), "b")
        reviewed = submit(client, long_body("BENCH01", "beta", target_ante=2), "b")["runId"]
        client.get("/api/review", params={"game": reviewed}).raise_for_status()
        client.get("/api/transcript", params={"game": reviewed}).raise_for_status()
        player = KeyHolder(client, KEY)
        player.lose(player.deal())
        player.move(player.move(player.deal()))
        player.resign(player.deal())  # It waits for the open one.
    act(url, "trust", "lab")
    act(url, "snapshot", "create", "kept")
    run_async(back_up(url, path))
    path.chmod(0o644)


if __name__ == "__main__":
    make(Path(sys.argv[1]))
