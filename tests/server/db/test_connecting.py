"""`DATABASE_URL` as managed hosts give it, and behind a real pooler."""

import os
import shutil
import socket
import subprocess
import time
from urllib.parse import parse_qsl, urlsplit

import pytest
from click.testing import CliRunner

from server.cli import main
from server.db.connection_url import target_of
from server.db.pool import prepare_database
from server.errors import StartupError
from tests.boards import board_client, fresh_database, run_async, sql
from tests.ports import free_ports

HOST = "postgresql://ann:p%40ss@db.example/board"


@pytest.mark.parametrize(
    ("given", "passed", "warned"),
    [
        ("sslmode=require&channel_binding=require", "?sslmode=require", "channel_binding"),
        ("channel_binding=require", "?sslmode=require", "channel_binding"),
        ("sslmode=verify-ca&channel_binding=require", "?sslmode=verify-ca", "channel_binding"),
        ("keepalives_idle=30&ssl=true", "?sslmode=require", "keepalives_idle"),
        ("channel_binding=prefer&gssencmode=disable&connect_timeout=3&options=a%3Db", "?options=a%3Db", None),
    ],
)
def test_what_is_not_honoured_is_named(given, passed, warned):
    target = target_of(f"{HOST}?{given}")
    assert target.url == HOST + passed
    assert [warned in warning for warning in target.warnings] == [True] * bool(warned)
    assert target.timeout == (3 if "connect_timeout" in given else 10)


@pytest.mark.parametrize(
    "given", ["require_auth=md5", "gssencmode=require", "connect_timeout=x", "channel_binding=require&sslmode=disable"]
)
def test_what_cannot_be_done_is_refused_by_name(given):
    with pytest.raises(StartupError, match=given.partition("=")[0]):
        target_of(f"{HOST}?{given}")


def test_a_board_and_its_commands_take_libpqs_parameters(database, caplog):
    url = f"{database}&connect_timeout=5&channel_binding=prefer&keepalives_count=3&fallback_application_name=b"
    with board_client(url) as client:
        assert client.get("/").status_code == 200
    assert "keepalives_count, which has no effect" in caplog.text
    assert CliRunner().invoke(main, ["backup", "board.backup"], env={"DATABASE_URL": url}).exit_code == 0
    with pytest.raises(StartupError, match="no_such_thing"):
        run_async(prepare_database(f"{database}&no_such_thing=1"))


@pytest.fixture
def pooler(tmp_path):
    """The URLs of one database through PgBouncer, by pool mode."""
    if not (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")):
        pytest.skip("PgBouncer is not installed")
    database = fresh_database()
    [(name, user, port)] = sql(database, "SELECT current_database(), current_user, current_setting('port')")
    parts = urlsplit(database)
    query = dict(parse_qsl(parts.query))
    behind = f"host={query.get('host', parts.hostname)} port={port} dbname={name} user={user}"
    if password := parts.password or query.get("password"):
        behind += f" password={password}"
    address = ("127.0.0.1", free_ports())
    modes = ("session", "transaction")
    (tmp_path / "pooler.ini").write_text(
        "[databases]\n"
        + "".join(f"{mode} = {behind} pool_mode={mode}\n" for mode in modes)
        + f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {address[1]}\nauth_type = any\nunix_socket_dir =\n"
    )
    as_user = ["-u", "nobody"] if os.geteuid() == 0 else []  # it refuses to run as root
    with subprocess.Popen([program, "-q", *as_user, tmp_path / "pooler.ini"]) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(address):
                        break
                time.sleep(0.02)
            yield {mode: f"postgresql://{user}@127.0.0.1:{address[1]}/{mode}" for mode in modes}
        finally:
            process.kill()


def test_a_pooler_must_be_in_session_mode(pooler):
    with pytest.raises(StartupError, match="pooler in transaction mode"):
        run_async(prepare_database(pooler["transaction"]))
    with board_client(pooler["session"]) as client:
        assert client.get("/").status_code == 200
