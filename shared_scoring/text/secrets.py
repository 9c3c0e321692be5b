"""What a secret or a private host looks like, for the runner that sends text and the board that shows it."""

import ipaddress
import re
from collections.abc import Callable, Iterator

HIDDEN = "[hidden]"
LOCAL = "local"
_PORT = re.compile(r":\d*$")

PRIVATE_ENDINGS = (
    *(".localhost", ".local", ".localdomain", ".internal", ".intranet", ".private", ".lan", ".home", ".corp"),
    *(".home.arpa", ".test", ".svc", ".ts.net", ".fritz.box"),
)

# An escape ends in a letter or digit, yet what follows it begins a word.
_AFTER_ESCAPE = r"(?<=\\[nrt])|(?<=\\u00[0-9A-Fa-f]{2})|(?<=%[0-9A-Fa-f]{2})"
PATH_START = rf"(?:(?<![\w.])|{_AFTER_ESCAPE})"

# People put these prefixes of providers' keys before model ids too, as in `xai-grok-4-fast-reasoning`.
_PROVIDERS = "xai|gsk|hf|pplx|nvapi|csk|fw|r8|tgp(?!_v)"
# A token's first part starts only where a word does, or `eyJ-eyJ-...` would be read again from every dash.
_KEY_SHAPED = re.compile(
    rf"(?:(?<![A-Za-z0-9])|{_AFTER_ESCAPE})"
    rf"(?:(?:(?P<provider>{_PROVIDERS})|sk|pk|tgp|gh[pousr]|github_pat|glpat)[-_]"
    r"(?P<rest>(?=[a-z_-]{0,200}+[0-9A-Z])[\w-]{16,}|[\w-]{0,40}+\*{3,}[\w-]*)"
    r"|AIza[\w-]{30,}|AKIA[A-Z0-9]{16}|(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)",
    re.ASCII,
)
_BEARER = re.compile(r"([Bb]earer )(?=[\w.~+/-]{0,200}[0-9])[\w.~+/-]{12,}=*", re.ASCII)
# Each hint begins with a fixed character, which `re` finds many times faster than it tries a whole pattern.
_KEY_HINTS = [re.compile(hint) for hint in (r"-[\w-]{16}", r"_[\w-]{16}", r"\*\*\*", "AIza", "AKIA", "eyJ")]

# What stands between the dashes of a model's id: a word such as `OpenHermes2` or `EXAONE`, or a tag such as `8x22B`.
_NAME_WORD = re.compile(
    r"(?![0-9A-Fa-f]{9})(?:[A-Z]{0,5}+[a-z]{2,}+(?:[A-Z][a-z]{2,}+)*+[A-Z]{0,4}+|[A-Z][a-z][A-Z][a-z]?|[A-Z]{3,}+)"
    r"(?:[0-9]{1,4}+[A-Za-z]{0,4})?"
)
_NAME_TAG = re.compile(r"[A-Za-z0-9]{0,6}|[a-z0-9]{7,8}|[A-Z0-9]{7,8}")
_LONGEST_NAME_WORD = 15

SLASH = r"(?:[\\/]{1,4}|%2F|%5C)"
ANY_HOME = rf"{PATH_START}(?:[A-Z](?::|%3A))?{SLASH}(?:home|Users){SLASH}[\w.-]*\w"


def find_keys(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of everything that looks like a provider's key, whole or masked with asterisks."""
    return (found.span() for found in _KEY_SHAPED.finditer(text) if not _is_model_id(found))


def hide_keys(text: str, mask: Callable[[str], str] = lambda key: HIDDEN) -> str:
    """Return the text with `mask(key)` for each key that `find_keys` finds, and with bearer tokens hidden."""
    if any(hint.search(text) for hint in _KEY_HINTS):
        text = _KEY_SHAPED.sub(lambda found: found[0] if _is_model_id(found) else mask(found[0]), text)
    return _BEARER.sub(rf"\1{HIDDEN}", text) if "earer " in text else text


def _is_model_id(found: re.Match[str]) -> bool:
    """Return whether a provider's prefix is followed only by words and short tags, with no random part."""
    if not found["provider"]:
        return False
    parts = re.split("[-_]", found["rest"])
    words = {part for part in parts if len(part) <= _LONGEST_NAME_WORD and _NAME_WORD.fullmatch(part)}
    return any(len(word) > 2 for word in words) and all(part in words or _NAME_TAG.fullmatch(part) for part in parts)


def is_private_place(place: str) -> bool:
    """Return whether a host, which may have a port or brackets, is private."""
    host = place[1:].partition("]")[0] if place.startswith("[") else place
    return is_private_host(_PORT.sub("", host) if host.count(":") == 1 else host)


def is_private_host(host: str) -> bool:
    """Return whether a name or address, without port or brackets, is off the public internet. Nothing is looked up."""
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
