"""The one way in which the runner opens an HTTP client to a board, a provider or a download."""

from typing import Any

import httpx

from runner.faults import RunnerFault
from runner.support.addresses import is_loopback


def client_for(
    url: httpx.URL, transport: httpx.BaseTransport | None = None, *, may_turn_https: bool = False, **options: Any
) -> httpx.Client:
    """The environment's proxies apply, except to this machine. It follows no redirect."""
    try:
        if transport is None and is_loopback(url):
            # With a transport of its own, a client ignores the proxies. Certificates are slow to load.
            transport = httpx.HTTPTransport(verify=may_turn_https or url.scheme == "https")
        return httpx.Client(transport=transport, follow_redirects=False, **options)
    except (ImportError, ValueError, httpx.InvalidURL):
        raise RunnerFault("HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not an http(s) proxy's address") from None
    except OSError:
        raise RunnerFault("the certificates in SSL_CERT_FILE or SSL_CERT_DIR cannot be read") from None
