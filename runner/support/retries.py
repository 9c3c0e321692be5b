"""How long to wait before asking a board or a provider again."""

import math
import random
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

LONGEST_WAIT = 300.0


def retry_wait(retries: int, headers: Mapping[str, str], first: float = 1.0) -> float:
    """Seconds to wait after that many retries. It is over LONGEST_WAIT only if the reply's headers ask for that."""
    doubled = first * 2.0**retries * random.uniform(1, 1.25)  # the jitter keeps runners from returning together
    return max(min(doubled, LONGEST_WAIT), _asked_for(headers))


def _asked_for(headers: Mapping[str, str]) -> float:
    value = headers.get("retry-after", "")
    try:
        seconds = float(value) if value else float(headers.get("retry-after-ms", 0)) / 1_000
    except ValueError:
        # The server's clock set that date, and ours may be wrong.
        seconds = _moment(value) - (_moment(headers.get("date", "")) or time.time())
    return seconds if math.isfinite(seconds) else 0.0


def _moment(text: str) -> float:
    """0 for what is no date."""
    try:
        return mktime_tz(date) if (date := parsedate_tz(text)) else 0
    except (ValueError, OverflowError):
        return 0
