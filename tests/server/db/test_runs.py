import json

from server.db.pool import open_database
from server.runs import store as runs
from server.runs.intake import judge
from server.runs.records import Submitter
from tests.boards import run_async
from tests.games import long_body


def test_storing_a_run_on_a_new_board_never_reads_every_run(database):
    body = long_body("BENCH01", target_ante=2)

    async def scans():
        async with open_database(database) as pool, pool.transaction() as transaction:
            counted = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'runs'"
            for number in range(8):
                admitted = judge(json.dumps(body | {"model": body["model"] | {"modelId": f"m{number}"}}).encode(), ())
                assert admitted.fingerprint
                assert (await runs.add(transaction, admitted, Submitter())).run_id
            return (await transaction.fetch(counted))[0]["seq_scan"]

    assert run_async(scans()) == 0
