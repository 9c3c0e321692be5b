"""The address that a request is counted under."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address

from server.settings import Network

_WITH_PORT = re.compile(r"\[(.+)\](?::[0-9]+)?|([0-9.]+):[0-9]+")


def counted_address(peer: str, forwarded_for: Sequence[str], proxies: Sequence[Network]) -> bytes:
    """The nearest address that is not a trusted proxy's. Of IPv6, the /64, since one subscriber has all of it."""
    address = _parsed(peer)
    if address is None:
        return b""
    # Each proxy appends its own peer. What lies to the left of the first stranger is that stranger's word.
    hops = ",".join(forwarded_for).split(",")
    while hops and any(address in network for network in proxies) and (hop := _parsed(hops.pop())):
        address = hop
    return address.packed[:8]


def _parsed(text: str) -> IPv4Address | IPv6Address | None:
    with_port = _WITH_PORT.fullmatch(text := text.strip())
    try:
        address = ip_address(with_port[1] or with_port[2] if with_port else text)
    except ValueError:
        return None
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address
