"""Finds free ports for servers that must be told their port before they start."""

import os
import secrets
import socket


def free_ports(count=1):
    """The first of `count` neighbouring ports, from a block that each test worker has to itself.

    The blocks lie below the ephemeral ports, which any outgoing connection could take before the server has bound it.
    """
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    block = 20_000 + worker % 12 * 1000
    while True:
        port = block + secrets.randbelow(1000 - count)
        if all(map(_is_free, range(port, port + count))):
            return port


def _is_free(port):
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
        return True
