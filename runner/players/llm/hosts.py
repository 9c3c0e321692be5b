"""What a transcript may say of where a model runs."""

import ipaddress

import httpx

LOCAL = "local"
_PRIVATE_ENDINGS = (
    *(".localhost", ".local", ".localdomain", ".internal", ".intranet", ".private", ".lan", ".home", ".corp"),
    *(".home.arpa", ".test", ".svc", ".ts.net", ".fritz.box"),
)


def public_host(url: httpx.URL) -> str:
    """The host, or `local` for a private address or name. No name is looked up."""
    host = url.host.lower().rstrip(".")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        # A numeric ending is an address in short form, such as 127.1.
        private = "." not in host or host.endswith(_PRIVATE_ENDINGS) or host.rpartition(".")[2].isdigit()
        return LOCAL if private else host
    if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return host if address.is_global else LOCAL
