"""How long to wait before trying again."""

import datetime
import random
import re
from email.utils import parsedate_to_datetime

import httpx

_FIRST_WAIT = 0.5


def backoff(attempt: int) -> float:
    """Seconds to wait after that attempt, counted from 1. Jitter keeps many runners from returning together."""
    return _FIRST_WAIT * 2.0 ** (attempt - 1) * random.uniform(1, 1.25)


def retry_after(response: httpx.Response) -> float:
    """The seconds that `Retry-After` asks for, as a number or a date; 0 if it is absent or unreadable."""
    value = response.headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    until = _date(value)
    if until is None:
        return 0
    # The board's clock set that date, and ours may be wrong.
    now = _date(response.headers.get("Date", "")) or datetime.datetime.now(datetime.UTC)
    return max(0, (until - now).total_seconds())


def _date(text: str) -> datetime.datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=datetime.UTC)
