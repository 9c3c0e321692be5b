"""How often a key and an address may have a transcript judged. The counts are in PostgreSQL, for all workers."""

import hmac
import os
import re
import time
from dataclasses import dataclass, field
from ipaddress import ip_network
from math import ceil, inf
from typing import Any

from litestar.connection import ASGIConnection
from litestar.exceptions import TooManyRequestsException

from server.errors import StartupError
from server.http.client_address import Network, counted_address
from server.http.submitter_key import submitter_of
from server.store import rate_limits as buckets
from server.store.database import Database

_PER_KEY = 300
_KEYS_AN_ADDRESS = 4
_SWEEP_SECONDS = 60
_NUMBERS = re.compile(r"([1-9][0-9]{0,7})(?: *, *([1-9][0-9]{0,7}))?")


@dataclass(frozen=True)
class RateLimits:
    """Requests an hour, all of which may come at once."""

    per_key: int = _PER_KEY
    per_address: int = _PER_KEY * _KEYS_AN_ADDRESS
    proxies: tuple[Network, ...] = ()
    secret: bytes = field(default=b"", repr=False)  # joins the database's own in the hash of an address

    @classmethod
    def from_environment(cls) -> "RateLimits | None":
        """None if they are lifted."""
        proxies = tuple(map(_network, os.environ.get("TRUSTED_PROXIES", "").replace(",", " ").split()))
        value = os.environ.get("RATE_LIMIT", "").strip() or str(_PER_KEY)
        if value.lower() == "off":
            return None
        if not (numbers := _NUMBERS.fullmatch(value)):
            raise StartupError(
                f"RATE_LIMIT is {value[:40]!r}: expected off, or the requests an hour as PER_KEY or PER_KEY,PER_ADDRESS"
            )
        per_key = int(numbers[1])
        secret = os.fsencode(os.environ.get("ADDRESS_SECRET", ""))
        return cls(per_key, int(numbers[2] or per_key * _KEYS_AN_ADDRESS), proxies, secret)


def _network(text: str) -> Network:
    try:
        return ip_network(text, strict=False)
    except ValueError:
        raise StartupError(
            f"TRUSTED_PROXIES holds {text[:60]!r}: expected addresses or networks, as in 127.0.0.1,10.0.0.0/8"
        ) from None


class Limiter:
    def __init__(self) -> None:
        self._secret: bytes | None = None
        self._swept_at = -inf

    async def check(self, database: Database, limits: RateLimits, request: ASGIConnection[Any, Any, Any, Any]) -> None:
        """Count the request, or raise a 429. The address is hashed here, so the database never sees it."""
        key_hash = submitter_of(request.headers).key_hash
        self._secret = self._secret or await buckets.address_secret(database)
        peer, forwarded = request.client.host if request.client else "", request.headers.getall("x-forwarded-for", [])
        address = counted_address(peer, forwarded, limits.proxies)
        hourly = {hmac.digest(self._secret + limits.secret, address, "sha256"): limits.per_address}
        if key_hash:
            hourly[key_hash] = limits.per_key
        if sweep := time.monotonic() - self._swept_at > _SWEEP_SECONDS:
            self._swept_at = time.monotonic()
        if wait := ceil(await buckets.count_request(database, hourly, sweep)):
            raise TooManyRequestsException(
                f"too many requests: the limit is {limits.per_key} an hour for a key and {limits.per_address} for "
                f"an address; try again in {wait} s",
                headers={"Retry-After": str(wait)},
            )
