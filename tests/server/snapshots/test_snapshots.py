import asyncio
import html
import re
from types import SimpleNamespace

import pytest

from server.db.pool import open_database
from server.runs import moderation
from server.snapshots import create, store, streaming
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from shared_scoring.leaderboard.snapshot import SnapshotVerdict, transcript_path
from shared_scoring.text.formatting import rounded
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.verify import verify
from tests.archives import download, figures, opened, sha256
from tests.boards import board_client, fresh_database, migrated_database, run_async, sql
from tests.copies import game
from tests.games import honest_body
from tests.hosted_player import KeyHolder
from tests.maintaining import act, command, logged, submit

NAME = "paper_2026.1"
PRIVATE = "10.1.2.3"


@pytest.fixture(scope="module")
def frozen():
    """A board with every kind of mark, and its snapshot. Tests may change the board, but purge nothing."""
    url = migrated_database()
    with board_client(url, public_url="https://board.example") as client:
        for seed in RANKED_SEEDS:
            submit(client, honest_body(seed, "alpha") | {"submitter": "<b>Ann"}, "a")
        submit(client, honest_body("BENCH01", "alpha", variant=1), "b")
        submit(client, honest_body("BENCH02", "alias"), "b")
        submit(client, honest_body("BENCH01", f"http://{PRIVATE}/model"))
        submit(client, game("original", target_ante=2), "a")
        vouched, _ = (submit(client, game(name, target_ante=2), "b")["runId"] for name in ("vouched", "copy"))
        hidden = submit(client, honest_body("BENCH01", "hidden"))["runId"]
        player = KeyHolder(client)
        player.lose(player.deal())
        still_open = player.move(player.deal())
        player.resign(player.deal())
        for arguments in (("hide", hidden), ("vouch", vouched), ("merge", "alias", "alpha"), ("trust", "<b>Ann")):
            act(url, *arguments)
        queries = {"real 12": "", "real 2": "targetAnte=2", "hosted 12": "game=hosted"}
        live = {track: client.get(f"/api?{query}").json()["entries"] for track, query in queries.items()}
        said = command(url, "snapshot", "create", NAME, "--reason", f"For a paper, from {PRIVATE}")
        content = download(client, NAME)
        yield SimpleNamespace(
            url=url, client=client, live=live, said=said, content=content, player=player, still_open=still_open
        )


def test_the_tables_are_the_leaderboard_s_and_follow_from_the_runs(frozen):
    archive = opened(frozen.content)
    assert archive.tables == archive.remade_tables()
    tables = {f"{table.track.game} {table.track.target_ante}": table.entries for table in archive.tables}
    assert tables.keys() == frozen.live.keys()
    same = {"entryId": "entry_id", "setupId": "setup_id"} | {
        name: name
        for name in (
            "model",
            "setup",
            "submitter",
            "handle",
            "tier",
            "leading",
            "standing",
            "rank",
            "attempts",
            "scored",
        )
    }
    for track, entries in tables.items():
        for entry, row in zip(entries, frozen.live[track], strict=True):
            assert {name: getattr(entry, ours) for name, ours in same.items()} == {name: row[name] for name in same}
            assert (entry.mean and rounded(entry.mean, 2)) == row["avgScore"]
            assert (entry.interval and [rounded(end, 2) for end in entry.interval]) == row["interval"]
    marks = ("trusted", "vouched", "repeats", "waiting")
    assert [sum(bool(getattr(run, mark)) for run in archive.runs) for mark in marks] == [9, 1, 2, 1]


def test_each_transcript_is_as_published_and_verifies_to_its_verdict(frozen):
    archive = opened(frozen.content)
    assert len(archive.runs) == 16
    for run in archive.runs:
        body = archive.files[transcript_path(run.id)]
        assert body == frozen.client.get("/api/transcript", params={"game": run.id}).content
        assert SnapshotVerdict.of(verify(decode_transcript(body), archive.manifest.releases)) == run.verdict
    assert "audit" not in frozen.said


def test_it_holds_nothing_private(frozen):
    everything = b"".join(opened(frozen.content).files.values()).decode()
    [(seed,)] = sql(frozen.url, "SELECT seed FROM hosted_games WHERE id = $1", frozen.still_open["gameId"])
    keys = ("a" * 43, frozen.player.headers["Authorization"].split()[1])
    assert [secret for secret in (seed, *keys, PRIVATE, '"modelId":"hidden"') if secret in everything] == []


def test_the_page_the_log_and_the_list_give_its_hash(frozen):
    client, digest = frozen.client, sha256(frozen.content)
    page = client.get(f"/snapshots/{NAME.upper()}").text
    assert f'id="sha256">{digest}<' in page
    assert "&lt;b&gt;Ann" in page
    assert "purged" not in page
    cited = html.unescape(re.search(r"@misc.*?\n}", page, re.DOTALL)[0])
    assert r"title = {{Anteproof} leaderboard at {board.example}, snapshot {paper\_2026.1}}," in cited
    assert rf"\url{{https://board.example/snapshots/{NAME}}}" in cited
    assert "author" not in cited
    assert ("snapshot", NAME) in logged(client)
    for text in (cited, frozen.said, client.get("/api/log").text, command(frozen.url, "snapshot", "list")):
        assert digest in text
    assert all(f'href="/snapshots/{NAME}"' in client.get(path).text for path in ("/snapshots", "/log"))
    missing = ("/api/snapshot", "/api/snapshot?name=none", "/api/snapshot?name=%00", "/snapshots/none")
    assert [client.get(path).status_code for path in missing] == [400, 404, 404, 404]


@pytest.mark.parametrize(
    ("name", "cause"),
    [(NAME.upper(), "never used twice"), (PRIVATE, "private address")]
    + [(name, "cannot name a snapshot") for name in ("", "..", "a/b", "a b", "é", "a\n", "a" * 65)],
)
def test_a_bad_name_is_refused(frozen, name, cause):
    assert cause in act(frozen.url, "snapshot", "create", name, ok=False)


def test_nothing_later_changes_it_on_this_board_or_a_restored_one(frozen, tmp_path, monkeypatch):
    command(frozen.url, "backup", str(tmp_path / "board"))
    command(url := fresh_database(), "restore", str(tmp_path / "board"))
    with board_client(url) as client:
        assert f'href="/snapshots/{NAME}"' in client.get("/").text
        submit(client, honest_body("BENCH01", "later"))
        assert NAME in act(url, "hide", opened(frozen.content).runs[0].id)
        act(url, "untrust", "<b>Ann")
        act(url, "unmerge", "alias")
        sql(url, "UPDATE runs SET score = 99, verifier_version = 1")
        monkeypatch.setattr(create, "redact_json", lambda body: body + b" ")
        monkeypatch.setattr(streaming, "PIECE_BYTES", 1_000)
        monkeypatch.setattr(streaming, "_PAGE", 1)
        assert "An earlier verifier judged 16 of its runs" in act(url, "snapshot", "create", "later")
        assert download(client, NAME) == frozen.content
        assert 'href="/snapshots/later"' in client.get("/").text


def test_a_purge_takes_the_run_s_content_and_leaves_its_figures(database, client):
    secrets = ("secret-model", "secret-handle", "SECRET1")
    kept, first = (submit(client, honest_body(seed, "alpha"), "a")["runId"] for seed in RANKED_SEEDS[:2])
    second = submit(client, honest_body("SECRET1", "secret-model") | {"submitter": "secret-handle"}, "b")["runId"]
    for name in ("one", "two"):
        act(database, "snapshot", "create", name)
    made = download(client, "one")
    assert all(secret in client.get("/snapshots/one").text for secret in secrets[:2])

    for run_id in (second, first):
        assert "Snapshot two now lists it as purged" in act(database, "purge", run_id, "--yes")
    now = download(client, "one")
    archive, page = opened(now), client.get("/snapshots/one").text
    assert [(run.id, run.purged) for run in archive.runs] == [(kept, False), (first, True), (second, True)]
    assert figures(archive.tables) == figures(opened(made).tables)
    assert archive.tables == archive.remade_tables()
    assert archive.manifest.first_sha256 == sha256(made) != sha256(now)
    assert all(text in page for text in ("2 runs have been purged", first, second, sha256(made), sha256(now)))
    stored = b"".join(store.inflated(body) for (body,) in sql(database, "SELECT body FROM snapshot_files")).decode()
    assert [secret for secret in (*secrets, "alpha:BENCH02") if secret in stored + page] == []


def test_it_is_one_moment_that_holds_up_no_game_and_that_no_purge_misses(database, client, monkeypatch):
    early = submit(client, honest_body("BENCH01"))["runId"]
    player, purges = KeyHolder(client), []
    position, current = player.deal(), create.releases.current

    async def work():
        async with open_database(database) as pool:

            async def meanwhile(board):
                await asyncio.to_thread(lambda: (submit(client, honest_body("BENCH02")), player.lose(position)))
                purges.append(asyncio.create_task(moderation.purge(pool, early, "for a test")))
                while not await pool.fetch("SELECT FROM pg_locks WHERE NOT granted"):
                    await asyncio.sleep(0.01)
                await asyncio.to_thread(submit, client, honest_body("BENCH03"))
                return await current(board)

            monkeypatch.setattr(create, "releases", SimpleNamespace(current=meanwhile))
            await create.create_snapshot(pool, "now", "for a test")
            await purges[0]

    run_async(work())
    assert [(run.id, run.purged) for run in opened(download(client, "now")).runs] == [(early, True)]
    assert len(sql(database, "SELECT FROM runs")) == 3


def ranged(client, name, asked, **headers):
    headers = {header.replace("_", "-"): value for header, value in headers.items()}
    return client.get("/api/snapshot", params={"name": name}, headers={"Range": asked, **headers})


def test_any_range_is_that_part_of_the_zip(frozen, monkeypatch):
    monkeypatch.setattr(streaming, "PIECE_BYTES", 2_000)
    monkeypatch.setattr(streaming, "_PAGE", 7)
    whole, size = frozen.content, len(frozen.content)
    member, directory = whole.index(b"PK\3\4", size // 2), whole.index(b"PK\1\2")
    parts = {f"{start}-": (start, size) for start in (0, member - 1, member, member + 9, directory, size - 1)}
    parts |= {"0-0": (0, 1), f"7-{member}": (7, member + 1), f"{directory + 5}-{size * 2}": (directory + 5, size)}
    parts |= {"-22": (size - 22, size), f"-{size + 1}": (0, size)}
    for asked, (start, stop) in parts.items():
        reply = ranged(frozen.client, NAME, f"bytes={asked}")
        assert (reply.status_code, reply.headers["content-range"]) == (206, f"bytes {start}-{stop - 1}/{size}")
        assert (reply.content, int(reply.headers["content-length"])) == (whole[start:stop], stop - start)

    pieces, read = [], streaming._piece
    monkeypatch.setattr(streaming, "_piece", lambda *arguments: pieces.append(arguments) or read(*arguments))
    for asked, count in ((f"bytes={directory}-", 0), (f"bytes={member}-{member + 9}", 1)):
        assert (ranged(frozen.client, NAME, asked).status_code, len(pieces)) == (206, count)


def test_a_range_past_the_end_is_refused_and_a_malformed_one_is_ignored(frozen):
    size = len(frozen.content)
    for asked in (f"bytes={size}-", "bytes=-0", f"bytes={10**25}-"):
        reply = ranged(frozen.client, NAME, asked)
        assert (reply.status_code, reply.headers["content-range"]) == (416, f"bytes */{size}")
    for asked in ("bytes=9-3", "bytes=0-1,5-6", "lines=1-", "bytes=-", "bytes=" + "9" * 5_000 + "-"):
        reply = ranged(frozen.client, NAME, asked)
        assert (reply.status_code, reply.headers["accept-ranges"], reply.content) == (200, "bytes", frozen.content)


def test_a_resumed_download_never_joins_two_versions(database, client):
    run_id = submit(client, honest_body())["runId"]
    act(database, "snapshot", "create", "now")
    old = f'"{sha256(download(client, "now"))}"'
    assert ranged(client, "now", "bytes=100-", if_range=old).status_code == 206
    act(database, "purge", run_id, "--yes")
    whole = download(client, "now")
    new = f'"{sha256(whole)}"'

    for validator in (old, f"W/{new}", "Thu, 01 Jan 2026 00:00:00 GMT"):
        reply = ranged(client, "now", "bytes=100-", if_range=validator)
        assert (reply.status_code, reply.content) == (200, whole)
    assert ranged(client, "now", "bytes=100-", if_match=old).status_code == 412
    for asked in ("bytes=100-", "bytes=-100", f"bytes={len(whole)}-"):
        assert ranged(client, "now", asked).status_code == ranged(client, "now", asked, if_match="*").status_code == 428
    for named in ({"if_range": new}, {"if_match": f"{old}, {new}"}):
        assert ranged(client, "now", "bytes=100-", **named).content == whole[100:]


def test_a_download_that_a_purge_overtakes_is_cut_short(database, client):
    run_id = submit(client, honest_body())["runId"]
    act(database, "snapshot", "create", "now")

    async def work():
        async with open_database(database) as pool:
            pieces = streaming.zip_of(pool, await store.named(pool, "now"))
            await anext(pieces)
            await moderation.purge(pool, run_id, "for a test")
            with pytest.raises(streaming.SnapshotChanged):
                await anext(pieces)

    run_async(work())
