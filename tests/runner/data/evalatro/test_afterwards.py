"""Imported runs in the other commands."""

import json
from urllib.parse import quote

import httpx

from tests.boards import running_board
from tests.games import honest_body
from tests.runner.data.evalatro.stores import make_store, runner


def test_they_are_ranked_and_exported_with_the_derived_state_marked():
    runner("import", make_store([honest_body("BENCH01"), honest_body("BENCH02")]))
    assert "test-model" in runner("leaderboard").stdout
    lines = [json.loads(line) for line in runner("export").stdout.splitlines()]
    assert len(lines) == 10
    assert all(line["next_state_derived"] == line["done"] for line in lines)
    assert "prompt not known" in runner("export", "--format", "chat").stderr


def test_what_release_0_5_0_imported_is_marked_too(tmp_path):
    old = tmp_path / "old.json"
    old.write_text(json.dumps(honest_body() | {"evalVersion": "imported from Evalatro, final state derived"}))
    lines = [json.loads(line) for line in runner("export", old).stdout.splitlines()]
    assert [line["next_state_derived"] for line in lines] == [False] * 4 + [True]


def test_a_board_knows_the_game_that_evalatro_sent(tmp_path, monkeypatch):
    sent = tmp_path / "sent.json"
    sent.write_text(json.dumps(honest_body("BENCH01")))
    runner("import", make_store([honest_body("BENCH01"), honest_body("BENCH02")]))
    with running_board() as board:
        monkeypatch.setenv("SUBMIT_URL", board.url)
        runner("submit", sent)
        result = runner("submit")
        ids = [honest_body(seed)["runRecord"]["gameId"] for seed in ("BENCH01", "BENCH02")]
        pages = [httpx.get(f"{board.url}/game/{quote(it)}").raise_for_status().text for it in ids]
    assert ["worked out on import" in page for page in pages] == [False, True]
    assert "1 already stored, 1 accepted" in result.stdout
    assert "community" in result.stdout
