"""How often a key and an address may submit, deal or move, and how much they may store. PostgreSQL counts."""

import hmac
import re
import time
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address
from math import ceil, inf
from typing import Literal

from litestar.exceptions import TooManyRequestsException

from server.api.context import AnyRequest, board_of, submitter_of
from server.db import rate_limits as buckets
from server.db.allowances import UNLIMITED, Allowance, Bucket, Ledger, Unit
from server.settings import Network, RateLimits

_SWEEP_SECONDS = 60
# Under a high limit a process counts several requests at once, which spares most moves a round trip.
_REQUESTS_A_BATCHED_ONE = 10_000
_LARGEST_BATCH = 32
_MOST_CREDITS = 10_000
_WITH_PORT = re.compile(r"\[(.+)\](?::[0-9]+)?|([0-9.]+):[0-9]+")


class Limiter:
    """Enforces the rate limits in one server process."""

    def __init__(self) -> None:
        self._secret: bytes | None = None
        self._swept_at = -inf
        self._credits: dict[tuple[bytes, ...], tuple[int, Allowance]] = {}
        self._ledger = Ledger()

    async def check(self, request: AnyRequest, kind: Literal["", "deals", "moves"] = "") -> Allowance:
        """Count a request before its body is read and return its sender's daily allowance, or raise a 429.

        The database sees only the address's hash. A trusted key has rate limits, but no allowance to use up.
        """
        database, limits = board_of(request).database, board_of(request).settings.rate_limits
        if limits is None:
            return UNLIMITED
        key_hash = submitter_of(request.headers).key_hash
        self._secret = self._secret or await buckets.address_secret(database)
        peer, forwarded = request.client.host if request.client else "", request.headers.getall("x-forwarded-for", [])
        address_hash = hmac.digest(self._secret, counted_address(peer, forwarded, limits.proxies), "sha256")
        per_key, per_address = getattr(limits, kind) if kind else (limits.per_key, limits.per_address)
        batch = max(1, min(min(per_key, per_address) // _REQUESTS_A_BATCHED_ONE, _LARGEST_BATCH)) if kind else 1
        hourly = {address_hash + kind.encode(): per_address // batch}
        if key_hash:
            hourly[key_hash + kind.encode()] = per_key // batch
        credit, allowance = self._credits.get(payer := tuple(hourly), (0, UNLIMITED))
        if credit:
            self._credits[payer] = credit - 1, allowance
            return allowance
        if sweep := time.monotonic() - self._swept_at > _SWEEP_SECONDS:
            self._swept_at = time.monotonic()
        daily = _daily_buckets(limits, key_hash, address_hash)
        names, unsent = [bucket.name for bucket in daily], self._ledger.take_unsent()
        counted = await buckets.count_request(
            database, hourly, sweep=sweep, unsent=unsent, allowances=names, key_hash=key_hash
        )
        self._ledger.learn(counted.used)
        if wait := ceil(counted.wait):
            raise TooManyRequestsException(
                f"too many {kind or 'requests'}: the limit is {per_key} an hour for a key and {per_address} for "
                f"an address; try again in {wait} s",
                headers={"Retry-After": str(wait)},
            )
        allowance = UNLIMITED if counted.trusted else Allowance(self._ledger, daily)
        if len(self._credits) >= _MOST_CREDITS:
            self._credits.clear()
        if batch > 1:
            self._credits[payer] = self._credits.get(payer, (0,))[0] + batch - 1, allowance
        return allowance


def _daily_buckets(limits: RateLimits, key_hash: bytes | None, address_hash: bytes) -> tuple[Bucket, ...]:
    """List a sender's allowances. One with no key has only the address's, so strangers never share a key's."""
    figures: dict[Unit, tuple[int, int]] = {"MiB": limits.daily_mib, "new entries": limits.daily_entries}
    return tuple(
        Bucket(name + unit.encode(), holder, unit, daily)
        for unit, (per_key, per_address) in figures.items()
        for name, holder, daily in ((key_hash, "key", per_key), (address_hash, "address", per_address))
        if name
    )


def counted_address(peer: str, forwarded_for: Sequence[str], proxies: Sequence[Network]) -> bytes:
    """Return the address that a request counts under: the nearest that is not a trusted proxy's.

    Of IPv6 it is the /64, since one subscriber has all of it.
    """
    address = _parsed(peer)
    if address is None:
        return b""
    # Each proxy appends its own peer. What lies to the left of the first stranger is that stranger's word.
    hops = ",".join(forwarded_for).split(",")
    while hops and any(address in network for network in proxies) and (hop := _parsed(hops.pop())):
        address = hop
    return address.packed[:8]


def _parsed(text: str) -> IPv4Address | IPv6Address | None:
    with_port = _WITH_PORT.fullmatch(text := text.strip())
    try:
        address = ip_address(with_port[1] or with_port[2] if with_port else text)
    except ValueError:
        return None
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address
