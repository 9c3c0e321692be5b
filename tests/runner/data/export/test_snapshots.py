"""A snapshot's zip as the source of `runner export` and `runner review`."""

import html
import re
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from runner.board.client import BoardClient
from runner.data.audit.archive import BoundedZip
from runner.data.export.sources import Selection, from_files
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from shared_scoring.leaderboard.snapshot import MANIFEST, RUNS, transcript_path
from tests.archives import download, opened
from tests.boards import board_client, migrated_database
from tests.games import honest_body
from tests.hosted_player import MODEL, KeyHolder
from tests.maintaining import act, submit
from tests.runner.data.audit.forging import zipped
from tests.runner.data.evalatro.stores import runner
from tests.runner.data.export.commands import exported, games_table, lines_of

EARLIER = Path(__file__).parents[1] / "audit" / "snapshot_0_6_0.zip"


@pytest.fixture(scope="module")
def board():
    database = migrated_database()
    with board_client(database) as client:
        sent = [submit(client, honest_body(seed, "ranked"), "a") for seed in RANKED_SEEDS[:3]]
        ids = [reply["runId"] for reply in sent]
        act(database, "trust", sent[0]["submitter"])
        submit(client, honest_body(model="alias"), "b")
        submit(client, honest_body("BENCH02", "other"), "b")
        act(database, "merge", "alias", "other")
        purged = submit(client, honest_body(model="purged"), "c")["runId"]
        player, model = KeyHolder(client), {"model": MODEL | {"name": "dealt"}}
        player.lose(player.deal(**model))
        player.deal(**model)
        player.lose(player.deal(**model))  # which waits for the open game, and so does not count
        act(database, "snapshot", "create", "paper")
        act(database, "purge", purged, "--yes")
        yield SimpleNamespace(client=client, ids=ids, content=download(client, "paper"))


@pytest.fixture
def snapshot(board):
    Path("paper.zip").write_bytes(board.content)
    return "paper.zip"


@pytest.mark.parametrize("earlier", [False, True])
def test_every_format_has_each_run_and_the_rows_give_the_snapshot_s_tables(snapshot, earlier):
    path = str(EARLIER) if earlier else snapshot
    archive, games = opened(Path(path).read_bytes()), games_table(path)
    runs = [run for run in archive.runs if not run.purged]
    assert list(zip(games.id, games.model, games.score, games.counts, strict=True)) == [
        (run.id, run.model_id, run.verdict.score, run.counts) for run in runs
    ]
    entries = {entry.entry_id: entry for table in archive.tables for entry in table.entries}
    for entry, own in games[games.counts].groupby("entry"):
        assert (len(own), own.score.mean()) == (entries[entry].scored, pytest.approx(entries[entry].mean))
        assert set(own.setup) == {entries[entry].setup_id}
    assert sum(line["done"] for line in exported(path)) == len(runs)
    assert len(exported(path, "--format", "chat", "--rebuilt-prompts")) == games.moves.sum() - games.illegal_moves.sum()
    assert [line["status"] for line in lines_of(runner("review", "--json", path))] == ["reviewed"] * len(runs)


def test_the_board_gives_the_rows_that_its_snapshot_does(board, snapshot, monkeypatch):
    def answer(request):
        real = board.client.get(request.url.raw_path.decode())
        return httpx.Response(real.status_code, content=real.content)

    monkeypatch.setattr(
        "runner.commands.export.BoardClient", partial(BoardClient, transport=httpx.MockTransport(answer))
    )
    live, kept = (
        games_table(*source).set_index("id").sort_index()
        for source in (["--board", "http://127.0.0.1:3001"], [snapshot])
    )
    assert live.equals(kept) and live.counts.value_counts().to_dict() == {True: 6, False: 1}


def test_only_the_wanted_games_are_unpacked_and_each_in_its_turn(board, snapshot, monkeypatch):
    names, read = [], BoundedZip.read
    monkeypatch.setattr(BoundedZip, "read", lambda self, name, most: names.append(name) or read(self, name, most))
    source = from_files([Path(snapshot)], Selection(models=("ranked",)))
    next(source)
    assert names == [MANIFEST, transcript_path(board.ids[0])]
    assert (len(list(source)), names[1:]) == (2, list(map(transcript_path, board.ids)))


def test_a_review_ends_with_the_sentences_of_the_model_s_page(board, snapshot):
    for run in board.ids:
        board.client.get(f"/api/review?game={run}")
    page = html.unescape(board.client.get("/model/ranked").text)
    sentences = re.findall(r'<li>([^<]+) <a href="/game/(\w+)\?move=\d+">See (move \d+)</a>', page)
    result = runner("review", snapshot, "--model", "ranked")
    summary = result.stdout.split("\nSummary of ranked")[1]
    assert result.exit_code == 0 and "3 counted games" in summary and len(sentences) >= 2
    for text, run, move in sentences:
        assert f"{text} See {snapshot}/{transcript_path(run)} ({move})." in summary
    everything = runner("review", snapshot).stdout
    assert everything.count("\nSummary of ") == 3 and "1 counted game, leaving out 1 " in everything
    assert runner("review", snapshot, "--model", "mistyped").exit_code == 1


def _without(name):
    return lambda files, run: zipped((path, body) for path, body in files.items() if path != (name or run))


def _flipped(files, run):
    content = bytearray(zipped(files.items()))
    content[content.index(run.encode()) + 200] ^= 0xFF
    return bytes(content)


@pytest.mark.parametrize(
    ("damage", "cause", "rows"),
    [
        (lambda files, run: zipped(files.items())[:-500], "cut short", 0),
        (_without(MANIFEST), "not a snapshot", 0),
        (_without(RUNS), f"{RUNS} is missing", 0),
        (lambda files, run: zipped((files | {RUNS: files[RUNS].split(b"\n", 1)[1]}).items()), "its hash", 0),
        (_without(None), "does not hold it", 6),
        (lambda files, run: zipped((files | {run: files[run] + b" "}).items()), "its hash", 6),
        (_flipped, "damaged", 6),
    ],
)
def test_damage_is_named_and_costs_only_what_it_touches(board, damage, cause, rows):
    Path("bad.zip").write_bytes(damage(opened(board.content).files, transcript_path(board.ids[1])))
    result = runner("export", "bad.zip", "--format", "games")
    assert (result.exit_code, len(result.stdout.splitlines()[1:])) == (1, rows)
    assert result.stderr.startswith("bad.zip") and cause in result.stderr
    result = runner("review", "--json", "bad.zip")
    (fault,) = (line for line in lines_of(result) if not line["ok"])
    assert (result.exit_code, fault["status"], cause in fault["error"]) == (1, "unreadable", True)
