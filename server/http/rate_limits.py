"""How often a key and an address may have a transcript judged. The counts are in PostgreSQL, for all workers."""

import hmac
import time
from math import ceil, inf

from litestar.exceptions import TooManyRequestsException

from server.http.client_address import counted_address
from server.http.context import AnyRequest, board_of
from server.http.submitter_key import submitter_of
from server.store import rate_limits as buckets

_SWEEP_SECONDS = 60


class Limiter:
    def __init__(self) -> None:
        self._secret: bytes | None = None
        self._swept_at = -inf

    async def check(self, request: AnyRequest) -> None:
        """Before the body is read: count the request, or raise a 429. The database sees only the address's hash."""
        database, limits = board_of(request).database, board_of(request).settings.rate_limits
        if limits is None:
            return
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
