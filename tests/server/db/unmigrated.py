"""A board as an earlier release left it."""

from server.db import backup_tables, backups
from server.db.migrations import migrate
from server.db.pool import connect
from tests.boards import run_async


def load_unmigrated(database, path):
    async def load(backup):
        connection = await connect(database)
        try:
            await migrate(connection, up_to=backup.contents.migration)
            await backup_tables._load(
                connection, backup.contents, lambda name: backup.archive.open(backups._entry(name))
            )
        finally:
            await connection.close()

    with backups.open_backup(path) as backup:
        run_async(load(backup))
