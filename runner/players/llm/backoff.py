"""How long to wait before asking a provider again."""

import math
import random
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

RETRIES = 6
LONGEST_WAIT = 300.0


def pause(retry: int, headers: Mapping[str, str]) -> float:
    """Seconds before a retry, counted from 0. The jitter keeps parallel jobs from coming back together."""
    return max(2.0**retry * random.uniform(1, 1.25), _asked_for(headers))


def _asked_for(headers: Mapping[str, str]) -> float:
    value = headers.get("retry-after", "")
    try:
        seconds = float(value) if value else float(headers.get("retry-after-ms", 0)) / 1_000
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0.0
    return seconds if math.isfinite(seconds) else 0.0
