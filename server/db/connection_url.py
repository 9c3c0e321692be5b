"""From a URL with libpq's parameters to what asyncpg takes, which sends any that it does not know to the server."""

import os
import ssl
from typing import NamedTuple
from urllib.parse import unquote_plus, urlencode

from server.errors import StartupError

WAIT_SECONDS = 10

# Parameters that the driver lacks, each with the values that ask for no more than it does anyway.
_SAFEGUARDS = {
    "gssencmode": ("disable", "prefer"),
    "hostaddr": (),
    "replication": ("0", "false", "off", "no"),
    "require_auth": (),
    "requirepeer": (),
    "sslcertmode": ("allow",),
    "sslcrldir": (),
}
_TUNING = {
    "client_encoding": ("utf8", "utf-8", "auto"),
    "gssdelegation": ("0",),
    "keepalives": ("0",),
    "load_balance_hosts": ("disable",),
    "sslcompression": ("0",),
    "sslsni": ("1",),
    **dict.fromkeys(("keepalives_idle", "keepalives_interval", "keepalives_count"), ()),
    **dict.fromkeys(("pgbouncer", "connection_limit", "pool_timeout", "supa"), ()),  # hosts add these for Prisma
}
_UNBOUND = (
    "DATABASE_URL has channel_binding=require, which the board's driver cannot do. The connection is encrypted, "
    "but only sslmode=verify-full, with sslrootcert=system or your host's certificate, proves whose server it is"
)


class Target(NamedTuple):
    """Where and how asyncpg is to connect."""

    url: str
    timeout: float
    warnings: list[str]  # of what was asked for and will not be done


def target_of(url: str) -> Target:
    """Translate a URL for asyncpg, or raise StartupError for a safeguard that cannot be kept.

    No value is quoted, since it may be part of a password.
    """
    place, _, query = url.partition("?")
    pairs = [part.split("=", 1) for part in query.split("&") if part]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError("a parameter has no value")
    given = {unquote_plus(name): unquote_plus(value) for name, value in pairs if value}
    if unkept := _take_unmet(given, _SAFEGUARDS):
        raise StartupError(f"DATABASE_URL sets {', '.join(unkept)}, which the board's driver cannot do: remove it")
    warnings = [f"DATABASE_URL sets {name}, which has no effect on the board" for name in _take_unmet(given, _TUNING)]
    if name := given.pop("fallback_application_name", None):
        given.setdefault("application_name", name)
    warnings += _settle_tls(given)
    timeout = _timeout(given.pop("connect_timeout", "0"))
    return Target(f"{place}?{urlencode(given)}" if given else place, timeout, warnings)


def _take_unmet(given: dict[str, str], met: dict[str, tuple[str, ...]]) -> list[str]:
    return [name for name, values in met.items() if name in given and given.pop(name).lower() not in values]


def _settle_tls(given: dict[str, str]) -> list[str]:
    for name, on, off in (("ssl", "true", "false"), ("requiressl", "1", "0")):
        if (value := given.pop(name, off)) == on:
            given.setdefault("sslmode", "require")
        elif value != off:
            raise StartupError(f"{name} in DATABASE_URL must be {on} or {off}")
    if given.get("sslrootcert") == "system":
        if given.setdefault("sslmode", "verify-full") != "verify-full":
            raise StartupError("sslrootcert=system in DATABASE_URL needs sslmode=verify-full")
        if not (certificates := ssl.get_default_verify_paths().cafile):
            raise StartupError("DATABASE_URL has sslrootcert=system, but no certificates were found: name their file")
        given["sslrootcert"] = certificates
    binding = given.pop("channel_binding", "prefer")
    if binding in ("disable", "prefer"):
        return []
    if binding != "require":
        raise StartupError("channel_binding in DATABASE_URL must be disable, prefer or require")
    mode = given.get("sslmode") or os.environ.get("PGSSLMODE") or "prefer"  # as the driver reads it
    if mode == "disable":
        raise StartupError("channel_binding=require in DATABASE_URL needs TLS, which sslmode=disable turns off")
    if mode == "verify-full":
        return ["DATABASE_URL has channel_binding=require, which the board's driver cannot do; verify-full stands in"]
    if mode in ("allow", "prefer"):
        given["sslmode"] = "require"
    return [_UNBOUND]


def _timeout(text: str) -> float:
    """Read `connect_timeout`. As in libpq, 0 is the same as not setting it."""
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise StartupError("connect_timeout in DATABASE_URL must be a whole number of seconds")
    return int(text) or WAIT_SECONDS
