"""Write a backup with tiers, a withdrawal and a snapshot of format 2: `python -m tests.server.db.make_third FILE`."""

import sys
from pathlib import Path

from server.db.backups import back_up
from shared_scoring.leaderboard.ranking import RANKED_GAMES, RANKED_SEEDS
from tests.boards import board_client, fresh_database, run_async
from tests.games import honest_body, long_body
from tests.hosted_player import MODEL, KeyHolder
from tests.maintaining import act, submit
from tests.server.entries.test_withdrawing import withdraw
from tests.server.spot_checks.test_spot_checks import Entry

KEY = {"Authorization": "Bearer " + "third-release-" * 3}
OPEN_MODEL = MODEL | {"name": "Open", "modelId": "test/open"}


def entry_ids(client, **query):
    return [row["entryId"] for row in client.get("/api/entries", params=query).json()["entries"]]


def make(path):
    url = fresh_database()
    with board_client(url) as client:
        for seed in RANKED_SEEDS:
            submit(client, honest_body(seed, "alpha") | {"submitter": "lab"}, "a")
        act(url, "trust", "lab")
        act(url, "lead", *entry_ids(client, model="alpha"))
        submit(client, honest_body("BENCH01", "alpha", variant=1), "b")
        submit(client, honest_body("BENCH02", "gamma"), "b")
        withdraw(client, *entry_ids(client, model="gamma"), "b").raise_for_status()

        stranger = KeyHolder(client)
        for _ in range(RANKED_GAMES):
            stranger.lose(stranger.deal())
        checked = Entry(client, *entry_ids(client, game="hosted"))
        checked.send(checked.document(), {"Authorization": "Bearer " + "a" * 43}).raise_for_status()

        player = KeyHolder(client, KEY)
        player.lose(player.deal(model=OPEN_MODEL))
        player.move(player.move(player.deal(model=OPEN_MODEL)))
        player.resign(player.deal(model=OPEN_MODEL))  # It waits for the open one.

        reviewed = submit(client, long_body("BENCH01", "beta", target_ante=2), "b")["runId"]
        client.get("/api/review", params={"game": reviewed}).raise_for_status()
        client.get("/api/transcript", params={"game": reviewed}).raise_for_status()
    act(url, "snapshot", "create", "kept")
    run_async(back_up(url, path))
    path.chmod(0o644)


if __name__ == "__main__":
    make(Path(sys.argv[1]))
