"""Read what a board's operator decides from the environment, when a command starts."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import NamedTuple

from server.errors import StartupError
from shared_scoring.system.releases import Release

Network = IPv4Network | IPv6Network

MAX_WORKERS = 16
DEFAULT_MAX_STREAMS = 500  # well under the 1,024 open files that a process is commonly allowed

_PER_KEY = 300
_KEYS_AN_ADDRESS = 4
# Enough for 16 players who each make ten moves a second, in games of a hundred moves.
_DEALS, _MOVES = 6_000, 600_000
# About four times a day of 16 reasoning models at once. The sum is in docs/reference/server.md.
_DAILY_MIB, _DAILY_ENTRIES = 4_096, 500
_RATES = re.compile(r"([1-9][0-9]{0,7})(?: *, *([1-9][0-9]{0,7}))?")
_MOST_QUARANTINE = 100_000
_LOG_LEVELS = ("debug", "info", "warning", "error")


@dataclass(frozen=True)
class RateLimits:
    """How many requests are allowed an hour and how much may be stored a day, all of which may come at once."""

    per_key: int = _PER_KEY
    per_address: int = _PER_KEY * _KEYS_AN_ADDRESS
    proxies: tuple[Network, ...] = ()
    # The rest are each for a key and for an address.
    deals: tuple[int, int] = (_DEALS, _DEALS * _KEYS_AN_ADDRESS)
    moves: tuple[int, int] = (_MOVES, _MOVES * _KEYS_AN_ADDRESS)
    daily_mib: tuple[int, int] = (_DAILY_MIB, _DAILY_MIB * _KEYS_AN_ADDRESS)
    daily_entries: tuple[int, int] = (_DAILY_ENTRIES, _DAILY_ENTRIES * _KEYS_AN_ADDRESS)


class QuarantineBounds(NamedTuple):
    """How many refused submissions are kept, and for how long."""

    most_bytes: int  # compressed
    most_bodies: int
    longest: timedelta


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A board's settings, from its environment and flags."""

    database_url: str = field(repr=False)  # empty until the embedded database has started
    public_url: str | None
    ingest_key: str | None = field(repr=False)
    workers: int
    max_streams: int
    rate_limits: RateLimits | None
    quarantine: QuarantineBounds
    log_level: str
    releases: Sequence[Release] = ()
    temporary: bool = False  # a runner started it, as its demo or viewer
    judges: int = 0  # processes that verify; 0 uses a thread


def read_settings(workers: int | None = None, max_streams: int | None = None) -> Settings:
    """Read the environment, or raise StartupError. The arguments are the flags, which outrank their variables."""
    public_url, log_level = _text("PUBLIC_URL"), _text("LOG_LEVEL").lower() or "info"
    if public_url and not public_url.startswith(("http://", "https://")):
        raise StartupError("PUBLIC_URL must begin with http:// or https://")
    if log_level not in _LOG_LEVELS:
        raise StartupError(f"LOG_LEVEL must be one of {', '.join(_LOG_LEVELS)}, not {log_level!r}")
    return Settings(
        database_url=external_url(),
        public_url=public_url or None,
        ingest_key=_text("INGEST_KEY") or None,
        workers=workers or _number("WORKERS", 1, 1, MAX_WORKERS),
        max_streams=max_streams or _number("MAX_STREAMS", DEFAULT_MAX_STREAMS, 1),
        rate_limits=_rate_limits(),
        quarantine=QuarantineBounds(
            _number("QUARANTINE_MIB", 256, 0, _MOST_QUARANTINE) * 2**20,
            _number("QUARANTINE_BODIES", 2_000, 0, _MOST_QUARANTINE),
            timedelta(days=_number("QUARANTINE_DAYS", 30, 0, _MOST_QUARANTINE)),
        ),
        log_level=log_level,
        temporary=_text("TEMPORARY_BOARD") == "true",
    )


def external_url() -> str:
    """Read DATABASE_URL alone, so that a mistake in another setting does not stop a maintainer's command."""
    return _text("DATABASE_URL")


def _text(name: str) -> str:
    return os.environ.get(name, "").strip()


def _number(name: str, default: int, least: int, most: int | None = None) -> int:
    value = _text(name) or str(default)
    with suppress(ValueError):
        if least <= (number := int(value)) <= (most or number):
            return number
    span = f"from {least} to {most}" if most else f"of {least} or more"
    raise StartupError(f"{name}: expected a whole number {span}, seen {value[:40]!r}")


def _rate_limits() -> RateLimits | None:
    proxies = tuple(map(_network, _text("TRUSTED_PROXIES").replace(",", " ").split()))
    deals, moves = _rates("HOSTED_DEAL_LIMIT", _DEALS), _rates("HOSTED_MOVE_LIMIT", _MOVES)
    mib = _rates("DAILY_MIB", _DAILY_MIB, "the MiB a day")
    entries = _rates("DAILY_ENTRIES", _DAILY_ENTRIES, "the new entries a day")
    if _text("RATE_LIMIT").lower() == "off":
        return None
    return RateLimits(
        *_rates("RATE_LIMIT", _PER_KEY, "off, or the requests an hour"), proxies, deals, moves, mib, entries
    )


def _rates(name: str, default: int, expected: str = "the requests an hour") -> tuple[int, int]:
    value = _text(name) or str(default)
    if not (numbers := _RATES.fullmatch(value)):
        raise StartupError(f"{name} is {value[:40]!r}: expected {expected} as PER_KEY or PER_KEY,PER_ADDRESS")
    return int(numbers[1]), int(numbers[2] or int(numbers[1]) * _KEYS_AN_ADDRESS)


def _network(text: str) -> Network:
    try:
        return ip_network(text, strict=False)
    except ValueError:
        raise StartupError(
            f"TRUSTED_PROXIES holds {text[:60]!r}: expected addresses or networks, as in 127.0.0.1,10.0.0.0/8"
        ) from None
