"""Rate limits. The addresses here are only values in a request's scope or headers."""

import random
from contextlib import contextmanager
from ipaddress import ip_address, ip_network

import httpx
import pytest
from litestar.testing import TestClient

from server.api.rate_limits import counted_address
from server.app import create_app
from server.db.pool import prepare_database
from server.errors import StartupError
from server.settings import RateLimits, read_settings
from tests.boards import board_settings, run_async, running_board, sql
from tests.games import honest_body

PROXIES = (ip_network("10.0.0.0/8"),)


@contextmanager
def limited_board(database, limits):
    """A board whose every request comes from a proxy."""
    run_async(prepare_database(database))
    app = create_app(board_settings(database, rate_limits=limits))

    async def behind_proxy(scope, receive, send):
        await app(scope | {"client": ("10.0.0.1", 1)}, receive, send)

    with TestClient(behind_proxy) as client:
        yield client


def ask(client, key=None, address="192.0.2.1", path="/api/verify", **headers):
    headers |= {"X-Forwarded-For": address} | ({"Authorization": f"Bearer {key * 43}"} if key else {})
    return client.post(path, content=b"{", headers=headers)


def test_two_boards_share_the_counts_of_keys_and_addresses(database):
    limits = RateLimits(2, 4, PROXIES)
    with limited_board(database, limits) as one, limited_board(database, limits) as two:
        assert [ask(one, "a", path="/api/runs").status_code, ask(two, "a").status_code] == [400, 400]
        # A body that was read would get a 415.
        refused = ask(one, "a", "192.0.2.2", "/api/runs", **{"Content-Encoding": "br"})
        assert (refused.status_code, "2 an hour for a key" in refused.json()["error"]) == (429, True)
        assert 1_500 < int(refused.headers["Retry-After"]) <= 1_800
        # What is refused costs the others at that address nothing.
        asked = [ask(two, "a"), ask(one, "b"), ask(two), ask(one), ask(two, "c"), ask(two, "c", "192.0.2.3")]
        assert [reply.status_code for reply in asked] == [429, 400, 400, 429, 429, 400]
        assert one.get("/api").status_code == 200

        buckets = [row[0] for row in sql(database, "SELECT bucket FROM rate_buckets WHERE bucket NOT LIKE '%MiB'")]
        assert [(len(bucket), ip_address("192.0.2.1").packed in bucket) for bucket in buckets] == [(32, False)] * 5
        sql(database, "UPDATE rate_buckets SET full_at = full_at - 1800")
        assert [ask(one, "a").status_code, ask(two, "a").status_code] == [400, 429]

    sql(database, "UPDATE rate_buckets SET full_at = full_at - 3600")
    with limited_board(database, limits) as later:
        ask(later)
    assert len(sql(database, "SELECT FROM rate_buckets")) == 1


def submit(client, body, key=None, address="192.0.2.1"):
    headers = {"X-Forwarded-For": address} | ({"Authorization": f"Bearer {key * 43}"} if key else {})
    sent = {"content" if isinstance(body, bytes) else "json": body}
    return client.post("/api/runs", headers=headers, **sent)


def test_two_boards_share_the_allowance_of_new_entries(database):
    limits = RateLimits(proxies=PROXIES, daily_entries=(2, 3))
    games = [honest_body(model=model, variant=number) for number, model in enumerate("aabcdef")]
    with limited_board(database, limits) as one, limited_board(database, limits) as two:
        # Neither a duplicate nor an entry's second game is a new entry.
        assert [submit(one, games[n], "a").status_code for n in (0, 0, 1, 2, 3)] == [200] * 4 + [429]
        refused = submit(two, games[3], "a", "192.0.2.2")
        assert (refused.status_code, "key has used" in refused.text, "2 new entries" in refused.text) == (
            429,
            True,
            True,
        )
        assert 43_000 < int(refused.headers["Retry-After"]) <= 43_200
        assert [submit(two, games[n]).status_code for n in (3, 4)] == [200, 429]
        assert "address has used" in submit(one, games[4], "b").text
        assert submit(one, games[4], address="192.0.2.3").status_code == 200  # another anonymous sender

        sql(database, "UPDATE submitters SET trusted = true WHERE key_hash IS NOT NULL")
        assert submit(one, games[5], "a").status_code == 200
        sql(database, "UPDATE rate_buckets SET full_at = full_at - 28800")
        assert submit(one, games[6], "b").json()["deduped"] is False


def test_stored_bytes_use_the_allowance_and_refused_bodies_do_too(database):
    junk = random.Random(0).randbytes(2**19)
    with limited_board(database, RateLimits(proxies=PROXIES, daily_mib=(2, 8))) as client:
        bodies = [junk, junk, junk, junk, junk + junk[::-1], honest_body()]
        assert [submit(client, body, "a").status_code for body in bodies] == [400] * 5 + [429]
        assert ask(client, "a").status_code == 400  # Verifying stores nothing.
        assert submit(client, honest_body(), "b").status_code == 200
        ask(client)
    assert len(sql(database, "SELECT FROM rate_buckets WHERE bucket LIKE '%MiB'")) == 3


def test_serve_reads_the_limits_and_believes_no_stranger():
    with running_board(RATE_LIMIT="5,1") as board, httpx.Client(base_url=board.url) as client:
        assert [ask(client, address=f"192.0.2.{n}").status_code for n in (1, 2)] == [400, 429]


@pytest.mark.parametrize(
    ("peer", "forwarded", "counted"),
    [
        ("192.0.2.1", ["192.0.2.2"], "192.0.2.1"),
        ("10.0.0.1", ["192.0.2.9, 192.0.2.2", "10.0.0.2"], "192.0.2.2"),
        ("::ffff:10.0.0.1", ["192.0.2.2:4711"], "192.0.2.2"),
        ("10.0.0.1", ["192.0.2.9, unknown"], "10.0.0.1"),
        ("10.0.0.1", [], "10.0.0.1"),
        ("10.0.0.1", ["[2001:db8:0:1:a:b:c:d]:443"], "2001:db8:0:1::"),
    ],
)
def test_the_address_that_counts(peer, forwarded, counted):
    assert counted_address(peer, forwarded, PROXIES) == ip_address(counted).packed[:8]


def test_the_settings(monkeypatch):
    default = read_settings().rate_limits
    assert default == RateLimits()
    assert default.per_address >= 4 * default.per_key >= 4 * (24 + 2 * 56)
    monkeypatch.setenv("TRUSTED_PROXIES", " 10.0.0.0/8, ")
    for value, limits in {"OFF": None, "9": RateLimits(9, 36, PROXIES), "9, 10": RateLimits(9, 10, PROXIES)}.items():
        monkeypatch.setenv("RATE_LIMIT", value)
        assert read_settings().rate_limits == limits
    for name, value in [("RATE_LIMIT", "0"), ("RATE_LIMIT", "lots"), ("TRUSTED_PROXIES", "*")]:
        monkeypatch.setenv(name, value)
        with pytest.raises(StartupError, match=name):
            read_settings()
