import asyncio

import pytest

from server.db.migrations import migrations
from server.db.pool import prepare_database
from server.errors import StartupError
from tests.boards import fresh_database, sql
from tests.server.db.schema import PATH, schema


def test_the_schema_file_is_current():
    assert PATH.read_text(encoding="utf-8") == schema(), "run `python -m tests.server.db.schema`"


def test_servers_that_start_together_apply_each_migration_once():
    database = fresh_database()

    async def start_four():
        await asyncio.gather(*(prepare_database(database) for _ in range(4)))

    asyncio.run(start_four())
    assert [row["number"] for row in sql(database, "SELECT number FROM migrations ORDER BY 1")] == list(migrations())


def test_a_database_from_a_newer_release_is_left_alone(database):
    sql(database, "INSERT INTO migrations (number) VALUES (9999)")
    with pytest.raises(StartupError, match="newer release"):
        asyncio.run(prepare_database(database))


def test_a_database_that_cannot_hold_every_name_is_refused():
    with pytest.raises(StartupError, match="LATIN1"):
        asyncio.run(prepare_database(fresh_database("ENCODING 'LATIN1' TEMPLATE template0")))
