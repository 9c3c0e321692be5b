"""What a transcript may say of where a model runs."""

import httpx

from shared_scoring.private_text import LOCAL as LOCAL
from shared_scoring.private_text import is_private_host


def public_host(url: httpx.URL) -> str:
    """The host, or `local` for a private address or name. No name is looked up."""
    host = url.host.lower().rstrip(".")
    return LOCAL if is_private_host(host) else host
