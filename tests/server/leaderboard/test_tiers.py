"""What a stranger can and cannot do to a board's rows, and that an entry's address outlives every change."""

import pytest
from msgspec import convert

from server.db.pool import open_database
from server.leaderboard.addresses import find_entry
from shared_scoring.leaderboard.ranking import STANDARD_TRACKS, EntryKey, RowKey
from shared_scoring.leaderboard.setups import setup_by_build
from shared_scoring.transcript.schema import Model
from tests.boards import board_client, migrated_database, run_async, sql
from tests.hosted_player import MODEL, KeyHolder
from tests.maintaining import act

_COPY = """
    INSERT INTO runs OVERRIDING SYSTEM VALUE
    SELECT copy.* FROM runs, generate_series(1, $2) AS n, jsonb_populate_record(
        runs, jsonb_build_object('number', number * 1000 + n, 'id', id || n, 'run_hash', run_hash || n)
    ) AS copy WHERE runs.id = $1
"""


class Board:
    def __init__(self, url, client):
        self.url, self.client = url, client

    def play(self, games, score, model="test/model", key=None, **changes):
        """Give a key an entry of one real game and copies of its row."""
        key = key or KeyHolder(self.client)
        run_id = key.lose(key.deal(model=MODEL | {"modelId": model}, **changes))["runId"]
        sql(self.url, "UPDATE runs SET score = $2 WHERE id = $1", run_id, score)
        sql(self.url, _COPY, run_id, games - 1)
        return key

    def check(self, key, result):
        """Store a trusted checker's result for all the games that a key has now."""
        query = """
            INSERT INTO spot_checks (id, checker_id, games, result, report, document)
            SELECT gen_random_uuid(), (SELECT id FROM submitters WHERE trusted LIMIT 1), array_agg(id), $2, '', ''
            FROM shown_runs WHERE submitter = $1
        """
        sql(self.url, query, key.pseudonym, result)

    def reply(self):
        return self.client.get("/api?game=hosted").raise_for_status().json()

    def entry(self, key):
        [own] = [entry for entry in self.reply()["entries"] if entry["submitter"] == key.pseudonym]
        return own

    def place(self, key):
        entry = self.entry(key)
        return entry["tier"], entry["standing"], entry["rank"], entry["spotCheck"]


@pytest.fixture
def board():
    url = migrated_database()
    with board_client(url) as client:
        yield Board(url, client)


def test_48_requests_with_no_move_take_no_row(board):
    stranger = KeyHolder(board.client)
    for _ in range(24):
        stranger.resign(stranger.deal(model=MODEL | {"name": "Junk"})).raise_for_status()
    honest = board.play(30, 26.7)

    [row] = board.reply()["leaderboard"]
    assert (row["submitter"], row["model"], row["avgScore"], row["rank"]) == (honest.pseudonym, "Test", 26.7, 1)
    junk = board.entry(stranger)
    assert (junk["standing"], junk["scored"], junk["abandoned"], junk["avgScore"]) == ("provisional", 24, 24, 0)
    assert junk["leading"]  # a line of its own


def test_three_junk_rows_move_no_confirmed_figure(board):
    trusted = board.play(24, 20)
    act(board.url, "trust", trusted.pseudonym)
    [before] = board.reply()["leaderboard"]
    for number in range(3):
        board.play(24, 90 + number, f"junk/{number}")
    rival = board.play(24, 99)

    first, *others = board.reply()["leaderboard"]
    assert first == before | {"entriesBegunByAnyone": 2}
    assert (first["tier"], first["rank"], first["rankRange"]) == ("confirmed", 1, [1, 1])
    assert [(row["tier"], row["rank"]) for row in others] == [("self_reported", rank) for rank in (2, 3, 4)]
    assert board.place(rival) == ("self_reported", "ranked", 1, None)


def test_ten_entries_held_open_show_on_the_one_that_is_released(board):
    key = board.play(24, 40)
    assert board.entry(key)["entriesBegun"] == 1
    for number in range(9):
        key.deal(model=MODEL | {"promptHash": f"sha256:{number}"})
    assert board.entry(key)["entriesBegun"] == 10
    KeyHolder(board.client).deal()
    key.deal(model=MODEL | {"modelId": "another/model"})
    assert (board.entry(key)["entriesBegun"], board.entry(key)["entriesBegunByAnyone"]) == (10, 11)


def test_a_pass_confirms_only_the_games_that_it_covers_and_a_failure_stays(board):
    checker, key = board.play(1, 1, "other/model"), board.play(24, 40)
    act(board.url, "trust", checker.pseudonym)
    assert board.place(key) == ("self_reported", "ranked", 1, None)
    board.check(key, "passed")
    assert board.place(key) == ("confirmed", "ranked", 1, "passed")
    board.play(1, 99, key=key)
    assert board.place(key) == ("self_reported", "ranked", 1, "outdated")
    board.check(key, "failed")
    board.play(1, 99, key=key)
    board.check(key, "inconclusive")
    assert board.place(key) == ("self_reported", "unranked", None, "failed")
    act(board.url, "untrust", checker.pseudonym)
    assert board.place(key) == ("self_reported", "ranked", 1, None)


def test_two_trusted_submitters_are_both_named(board):
    keys = board.play(1, 10, submitter="Lab A"), board.play(1, 20)
    for key in keys:
        act(board.url, "trust", key.pseudonym)
    [row] = board.reply()["entries"]
    assert set(row["handle"].split(", ")) == {"Lab A", keys[1].pseudonym}


def test_every_address_that_an_entry_has_had_leads_to_it(board):
    board.play(1, 1, "test/target")
    key, links = board.play(2, 10), set()
    changes = [
        ("trust", key.pseudonym),
        ("merge", "test/model", "test/target"),
        ("untrust", key.pseudonym),
        ("unmerge", "test/model"),
    ]
    for change in changes:
        entry = board.entry(key)
        links.add(f"/model/{entry['modelId']}?entry={entry['entryId']}")
        act(board.url, *change)
        for link in links:
            page = board.client.get(link, follow_redirects=True)
            assert page.status_code == 200 and board.entry(key)["entryId"] in page.text, (change, link)
    assert len(links) == 4


def test_an_id_finds_an_agents_entry_of_0_6_0_and_one_that_has_only_begun(board):
    async def find(entry_id):
        async with open_database(board.url) as database:
            return await find_entry(database, entry_id)

    key = board.play(1, 10, "agent/mine")
    setup = setup_by_build(convert(MODEL, Model), "sha256:0")
    old = EntryKey(RowKey(STANDARD_TRACKS[1], "agent/mine", "", False), setup.id, key.pseudonym).id
    assert old != board.entry(key)["entryId"] == run_async(find(old)).id
    assert run_async(find("0" * 20)) is None
    key.deal()
    [begun] = board.client.get("/api/hosted", headers=key.headers).json()["games"]
    assert run_async(find(begun["entryId"])).row.model_id == "test/model"
