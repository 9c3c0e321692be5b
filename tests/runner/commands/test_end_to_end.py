import json
import lzma
from pathlib import Path

import httpx

from tests.boards import running_board
from tests.games import honest_body, impossible_body


def test_a_real_board_agrees_with_verify_and_a_second_submit_stores_nothing(runner, game, monkeypatch):
    Path("other.xz").write_bytes(lzma.compress(json.dumps(honest_body(seed="BENCH02")).encode()))
    Path("forged.json").write_text(json.dumps(impossible_body()))
    files = (game, "other.xz", "forged.json")

    with running_board() as board:
        monkeypatch.setenv("SUBMIT_URL", board.url)
        first, second = runner("submit", *files), runner("submit", *files)
        games = httpx.get(f"{board.url}/api/games", params={"model": "test-model"}).json()["games"]

    assert first.stdout.endswith("2 accepted, 1 refused\n")
    assert second.stdout.endswith("2 already stored, 1 refused\n")
    assert sorted(stored["seed"] for stored in games) == ["BENCH01", "BENCH02"]
    for online, offline in zip(first.stdout.splitlines(), runner("verify", *files).stdout.splitlines(), strict=True):
        assert online.startswith(offline)
