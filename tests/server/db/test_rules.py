"""The store's SQL says what shared_scoring says, on every combination."""

from datetime import date
from itertools import product
from typing import get_args

from msgspec.structs import replace

from server.db.pool import open_database
from server.leaderboard import totals
from server.runs import releases
from server.runs.records import View
from shared_scoring.leaderboard.ranking import counts
from shared_scoring.system.releases import Release, is_official
from shared_scoring.verdict import Evidence, Outcome
from tests.boards import run_async, sql
from tests.games import honest_body, judge
from tests.maintaining import submit

BOTH = (False, True)


def insert_copies(url, columns, cases):
    """Replace the board's one run with a copy for each case. A copy's id is its place."""
    [row] = sql(url, "DELETE FROM runs RETURNING *")

    async def insert():
        async with open_database(url) as database:
            for place, case in enumerate(cases):
                values = dict(row) | dict(zip(columns, case, strict=True), id=str(place), run_hash=str(place))
                del values["number"]
                places = ", ".join(f"${number + 1}" for number in range(len(values)))
                await database.fetch(f"INSERT INTO runs ({', '.join(values)}) VALUES ({places})", *values.values())

    run_async(insert())


def test_the_same_runs_count(client, database):
    submit(client, honest_body())
    verdict = judge(honest_body())
    cases = list(product(get_args(Outcome), get_args(Evidence), BOTH, BOTH, (None, "earlier")))
    insert_copies(database, ("outcome", "evidence", "held_back", "vouched", "repeats"), cases)
    for all_runs, how_many in ((False, 27), (True, 48)):
        expected = [
            counts(
                replace(verdict, outcome=outcome, evidence=evidence, held_back=held_back),
                vouched=vouched,
                repeats=bool(repeats),
                all_runs=all_runs,
            )
            for outcome, evidence, held_back, vouched, repeats in cases
        ]
        query = f"SELECT counts FROM {totals.IN_VIEW} ORDER BY number"
        found = sql(database, query, *totals.parameters(View(verdict.track, all_runs=all_runs)))
        assert [row[0] for row in found] == expected
        assert sum(expected) == how_many


def test_the_same_runs_are_official_on_arrival_and_after_each_change_of_the_list(client, database):
    def check(listed):
        expected = [is_official(listed, *case) for case in cases]
        assert [row[0] for row in sql(database, "SELECT official FROM runs ORDER BY number")] == expected
        assert sum(expected) == sum(not release.revoked for release in listed)

    async def on_store(work, *arguments):
        async with open_database(database) as opened:
            await work(opened, *arguments)

    day = date(2026, 1, 1)
    listed = {"1": Release("1", "a", day), "2": Release("2", "b", day, revoked=True)}
    submit(client, honest_body())
    run_async(on_store(releases.adopt, listed.values()))
    cases = list(product("123", "abc", BOTH))
    insert_copies(database, ("eval_version", "code_hash", "client_score_agrees"), cases)
    check(listed.values())
    for release in (Release("2", "b", day), Release("1", "c", day), Release("2", "b", day, revoked=True)):
        run_async(on_store(releases.decide, release, "for a test"))
        listed[release.version] = release
        check(listed.values())
    sql(database, "UPDATE runs SET official = NOT official")
    run_async(on_store(releases.adopt, ()))
    check(listed.values())
