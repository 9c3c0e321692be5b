"""What a secret or a private host looks like, for the runner that sends text and the board that shows it."""

import ipaddress
import re

HIDDEN = "[hidden]"
LOCAL = "local"

PRIVATE_ENDINGS = (
    *(".localhost", ".local", ".localdomain", ".internal", ".intranet", ".private", ".lan", ".home", ".corp"),
    *(".home.arpa", ".test", ".svc", ".ts.net", ".fritz.box"),
)

# An escape ends in a letter or digit, yet what follows it begins a word.
_AFTER_ESCAPE = r"(?<=\\[nrt])|(?<=\\u00[0-9A-Fa-f]{2})|(?<=%[0-9A-Fa-f]{2})"
PATH_START = rf"(?:(?<![\w.])|{_AFTER_ESCAPE})"

# A token's first part starts only where a word does, or `eyJ-eyJ-...` would be read again from every dash.
KEY_SHAPED = re.compile(
    rf"(?:(?<![A-Za-z0-9])|{_AFTER_ESCAPE})"
    r"(?:(?:sk|pk|xai|gsk|hf|pplx|nvapi|csk|fw|r8|tgp|gh[pousr]|github_pat|glpat)[-_]"
    r"(?:(?=[a-z_-]{0,200}+[0-9A-Z])[\w-]{16,}|[\w-]{0,40}+\*{3,}[\w-]*)"
    r"|AIza[\w-]{30,}|AKIA[A-Z0-9]{16}|(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)",
    re.ASCII,
)
BEARER = re.compile(r"([Bb]earer )(?=[\w.~+/-]{0,200}[0-9])[\w.~+/-]{12,}=*", re.ASCII)

SLASH = r"(?:[\\/]{1,4}|%2F|%5C)"
ANY_HOME = rf"{PATH_START}(?:[A-Z](?::|%3A))?{SLASH}(?:home|Users){SLASH}[\w.-]*\w"


def is_private_host(host: str) -> bool:
    """Of a name or address without port or brackets. No name is looked up."""
    host = host.lower().rstrip(".")
    if ":" not in host and not host[-1:].isdigit():  # a name, which `ipaddress` is slow to turn down
        return "." not in host or host.endswith(PRIVATE_ENDINGS)
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        # A numeric ending is an address in short form, such as 127.1.
        return "." not in host or host.endswith(PRIVATE_ENDINGS) or host.rpartition(".")[2].isdigit()
    if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return not address.is_global
