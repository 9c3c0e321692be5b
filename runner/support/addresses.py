"""Facts about a URL, judged from the URL alone with the parser that will send to it."""

import ipaddress

import httpx

_RUNS_PATH = "/api/runs"


def is_loopback(url: httpx.URL | str) -> bool:
    """Whether the URL surely names this machine. No name is looked up, so any but `localhost` counts as remote."""
    try:
        host = httpx.URL(url).host
        if host == "localhost":
            return True
        address = ipaddress.ip_address(host)
    except (httpx.InvalidURL, ValueError):
        return False
    if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    # A server that listens everywhere prints 0.0.0.0 as its address, and people paste that.
    return address.is_loopback or address.is_unspecified


def runs_url(board: httpx.URL) -> httpx.URL:
    """Where a board takes runs. As in Evalatro, `/api/runs` is added unless the address already ends so."""
    path, mark, query = board.raw_path.decode().partition("?")
    path = path.rstrip("/").removesuffix(_RUNS_PATH) + _RUNS_PATH
    return board.copy_with(raw_path=f"{path}{mark}{query}".encode(), fragment=None)


def shown(url: httpx.URL) -> str:
    """The URL fit for printing: without its user, password or query, any of which may be a secret."""
    return str(url.copy_with(userinfo=b"", query=None, fragment=None)) + ("?..." if url.query else "")


def board_address(board: httpx.URL) -> str:
    """The board's front page, fit for printing."""
    return shown(runs_url(board).copy_with(query=None)).removesuffix(_RUNS_PATH)


def is_same_board(url: httpx.URL, target: httpx.URL) -> bool:
    """Whether `target` is on the same host and port, or is the usual step from http to https."""
    if (target.host, target.port) != (url.host, url.port):
        return False
    return target.scheme in (url.scheme, "https")
