"""Choosing a launch's port.

balatrobot binds once, without address reuse, so a port is useless to it until the last game's closed connections
have timed out. Nothing here connects: up to balatrobot 1.5.1, a second connection would break someone else's call.
"""

import errno
import socket
import sys
from collections.abc import Container

import psutil

from runner.faults import GameFault
from runner.games.connection import HOST


def require_free(port: int) -> None:
    """A port that is only waiting out its closed connections counts as free, since a launch takes another."""
    if (error := _bind_error(port)) and (error.errno != errno.EADDRINUSE or _has_listener(port)):
        raise GameFault(
            f"Port {port} is not free ({error.strerror}). If Balatro is already running, close it or use "
            "`--game attach`; otherwise choose another port with `--game-port`."
        )


def usable_port(wanted: int, promised: Container[int | None]) -> int:
    """`promised` are the ports of other games, which may not have bound them yet."""
    port = wanted
    while port in promised or _bind_error(port):
        with socket.socket() as probe:
            probe.bind((HOST, 0))
            port = probe.getsockname()[1]
    return port


def _bind_error(port: int, *, reuse: bool = False) -> OSError | None:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, reuse)
        try:
            probe.bind((HOST, port))
        except OSError as error:
            return error
    return None


def _has_listener(port: int) -> bool:
    # Only root may list sockets on macOS. On Linux, reuse does not help unless the last game asked for it too.
    if sys.platform == "darwin":
        return _bind_error(port, reuse=True) is not None
    sockets = psutil.net_connections("tcp")
    return any(it.status == psutil.CONN_LISTEN and it.laddr and it.laddr.port == port for it in sockets)
