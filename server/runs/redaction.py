"""Hiding private addresses, URLs and keys in what the board publishes. What it stores is never changed.

Every pattern takes linear time: it starts only where a word does, and never gives back more than a bounded part.
No text gets longer or becomes empty, so a transcript still fits its schema and a refused move stays refused.
"""

import ipaddress
import json
import re
import socket
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from shared_scoring.text.secrets import (
    ANY_HOME,
    HIDDEN,
    LOCAL,
    PRIVATE_ENDINGS,
    hide_keys,
    is_private_place,
)
from shared_scoring.transcript.codec import readable_json

_CUT = "\N{HORIZONTAL ELLIPSIS}"
_CACHED = 300

# Providers' errors hold JSON as text, where `\n` can touch an address and `/` can be `\/`.
_URL = re.compile(
    r"(?P<scheme>(?:(?<![a-z])[a-z]{1,12})?:(?:\\{0,3}/){2})"
    r"(?:[^\s/\\\"<>]{0,500}@)?(?P<place>\[[\w:.%]++\](?::\d++)?|[\w.:%-]*\w)"
    r"(?P<rest>(?:\\{0,3}/|[?#])(?:\\{1,3}/|[^\s\\\"'<>`)])*+)?",
    re.IGNORECASE | re.ASCII,
)
_ENCODED_URL = re.compile(r"https?%3A%2F%2F[\w.%~+-]++", re.IGNORECASE)
_TAIL = r"(?::\d{1,5}(?!\d))?(?:/[\w./%~+=&?-]*+)?"
_IPV4 = re.compile(rf"(?<!\d)(?<!\d\.)(\d{{1,3}}(?:\.\d{{1,3}}){{3}})(?!\.?\d){_TAIL}", re.ASCII)
_IPV6 = re.compile(r"(?<![0-9a-f])(?:[0-9a-f]{0,4}+:){2,8}+[0-9a-f]{0,5}+(?:%\w{1,16})?", re.IGNORECASE | re.ASCII)
_NAME = re.compile(rf"(?<![\w.-])([\w.-]++)({_TAIL})", re.ASCII)
# Two sentences with no space between them, as in "Nice hand.Test the flush". `Contoso.Local` is a host, though.
_RUN_ON = re.compile(
    r"(?<!@)(?:(?:[a-z]++|[0-9]++)\.(?:Local|Internal|Private)|(?:[A-Z]?[a-z]++|[0-9]++)\.(?:Test|Home))"
    r"(?:[,:]? \w|[.!?]*+\Z|[.!?]++\s)"
)
_FAILED_HOST = re.compile(r"((?:ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH) |host=['\"])([\w.:-]*\w)")
_LABEL = r"(?:api[ _-]?key(?: provided)?|[_-]token|[_-]key|secret|password|authorization)"
_TOKEN = r"([\w.~+/*=-]{8,}+)"
_LABELLED = re.compile(
    rf"({_LABEL}\\?[\"']?\s?[:=]\s?\\?[\"']?(?:basic |token )?|\b(?:key|token)=){_TOKEN}", re.IGNORECASE | re.ASCII
)
_LABEL_ENDING = re.compile(rf"{_LABEL}\Z", re.IGNORECASE | re.ASCII)
_FIELD_TOKEN = re.compile(rf"\A((?:basic |token )?){_TOKEN}", re.IGNORECASE | re.ASCII)
_HOME = re.compile(ANY_HOME)
_LEADING_ZERO = re.compile(r"\b0\d")
# Only these blocks of 65,536 addresses hold both public and private ones: 192.0, 192.88, 198.51 and 203.0.
_MIXED_BLOCKS = frozenset((0xC000, 0xC058, 0xC633, 0xCB00))

# Each hint begins with a fixed character, which `re` finds many times faster than it tries a whole pattern.
_ENDING_HINT = re.compile(rf"\.(?:{'|'.join(re.escape(ending[1:]) for ending in PRIVATE_ENDINGS)})")
_LABEL_HINTS = [
    re.compile(rf"{word}(?: provided)?\\?[\"']?\s?[:=]")
    for word in ("key", "token", "secret", "password", "authorization")
]
_FAILURE_HINTS = [re.compile(hint) for hint in ("E[A-Z_]{8}", "host=")]
_IPV4_HINT = re.compile(r"\.\d{1,3}\.\d")
_IPV6_HINT = re.compile(r":(?::|(?:\w{1,4}:){6})")

# Passes over punctuation and short words, which are most of a transcript, and gives the next other string.
_JSON_STRING = re.compile(rb'(?:[^"]++|"[\w ]{0,15}+"){0,4096}+("(?:[^"\\]++|\\.)*+")?', re.DOTALL)
_HOST_FIELD = re.compile(rb'("baseURLHost"\s*+:\s*+)("(?:[^"\\]++|\\.)*+")')
_LABELLED_FIELD = re.compile(rb'(%s"\s*+:\s*+)("(?:[^"\\]++|\\.)*+")' % _LABEL.encode(), re.IGNORECASE)
_FIELD_HINTS = (b'apikey"', b' key"', b'_key"', b'-key"', b'token"', b'secret"', b'password"', b'authorization"')

# Brackets belong to a link only in pairs, and the punctuation after one belongs to the sentence.
_LINK = re.compile(
    r"""(?P<origin>https?://[a-z0-9.-]*[a-z0-9](?::\d+)?)
    (?P<rest>[/?\#](?:[^\s<>"`()\[\]\\\u200e-\u202e\u2066-\u2069]|\([^\s<>"()]*\)|\[[^\s<>"\[\]]*\])*(?<![.,;:!?']))?
    (?![\w@/%-]|[.:]\w)""",
    re.IGNORECASE | re.VERBOSE,
)


def redact(text: str) -> str:
    """Return the text as the public may see it."""
    text = hide_keys(text, _mask)
    lower = text.lower()
    if "://" in text or "\\/" in text:
        text = _URL.sub(_hide_url, text)
    if "%3a%2f" in lower:
        text = _ENCODED_URL.sub(HIDDEN, text)
    if any(hint.search(lower) for hint in _LABEL_HINTS):
        text = _LABELLED.sub(_hide_token, text)
    if _IPV4_HINT.search(text):
        text = _IPV4.sub(_hide_ipv4, text)
    if _IPV6_HINT.search(text):
        text = _IPV6.sub(_hide_ipv6, text)
    if _may_hold_name(lower):
        text = _NAME.sub(_hide_name, text)
    if any(hint.search(text) for hint in _FAILURE_HINTS):
        text = _FAILED_HOST.sub(
            lambda found: found[1] + _mask(found[2]) if is_private_place(found[2]) else found[0], text
        )
    return _HOME.sub("~", text) if "home" in text or "Users" in text else text


def redact_field(name: str, text: str) -> str:
    """Hide a text that only its field's name shows to be a key. The result still needs `redact`."""
    return _FIELD_TOKEN.sub(_hide_token, text) if _LABEL_ENDING.search(name) else text


def redact_json(body: bytes) -> bytes:
    """Redact every string of well-formed JSON, keys too. With nothing to hide, the very same bytes come back."""
    plain = readable_json(body)
    own_hosts: list[str] = []

    def hide_host(found: re.Match[bytes]) -> bytes:
        host = json.loads(found[2])
        if host in ("", LOCAL) or not is_private_place(host):
            return found[0]
        own_hosts.append(host)
        return found[1] + _quoted(LOCAL)

    shown = _HOST_FIELD.sub(hide_host, plain)
    if _may_hold_labelled_field(shown.lower()):
        shown = _LABELLED_FIELD.sub(_hide_field, shown)
    # No pattern could tell `gpu-box:8000` from `score:8000`, but the transcript says which is its host.
    own = next((host for host in own_hosts if re.fullmatch(r"[A-Za-z][\w-]{0,62}:\d{2,5}", host)), None)
    shown = _each_string(shown, (lambda text: redact(text).replace(own, _mask(own))) if own else redact)
    return body if shown == plain else shown


def shown_reason(reason: str) -> str:
    """Return a maintainer's reason as the public sees it: redacted like any text, but with its links whole."""
    return "".join(text if is_link else redact(text) for text, is_link in pieces(reason))


def pieces(reason: str) -> Iterator[tuple[str, bool]]:
    """Yield the text in pieces, and whether each is a link. One that holds a private host or a key is none."""
    done = 0
    for found in _LINK.finditer(reason):
        words = (found["rest"] or "").replace("/", " ")
        if redact(found["origin"]) == found["origin"] and redact(words) == words:
            yield reason[done : found.start()], False
            yield found[0], True
            done = found.end()
    yield reason[done:], False


def _each_string(body: bytes, change: Callable[[str], str]) -> bytes:
    def changed(token: bytes) -> bytes | None:
        text = json.loads(token)
        shown = change(text)
        return None if shown == text else _quoted(shown)

    cached = lru_cache(maxsize=4_096)(changed)
    result, done = bytearray(), 0
    for found in _JSON_STRING.finditer(body):
        if (token := found[1]) and (new := cached(token) if len(token) <= _CACHED else changed(token)):
            result += body[done : found.start(1)] + new
            done = found.end()
    return bytes(result) + body[done:]


def _quoted(text: str) -> bytes:
    return json.dumps(text, ensure_ascii=False).encode()


def _mask(text: str) -> str:
    return HIDDEN if len(text) >= len(HIDDEN) else _CUT


def _may_hold_name(lower: str) -> bool:
    return "localhost" in lower or bool(_ENDING_HINT.search(lower))


def _may_hold_labelled_field(lower: bytes) -> bool:
    return any(hint in lower for hint in _FIELD_HINTS)


def _hide_token(found: re.Match[str]) -> str:
    """Hide what follows a label such as `api_key=`, unless it has no digit or asterisk and so is likelier a word."""
    return found[1] + HIDDEN if found[1].lower().endswith("basic ") or re.search(r"[\d*]", found[2]) else found[0]


def _hide_field(found: re.Match[bytes]) -> bytes:
    text = json.loads(found[2])
    shown = _FIELD_TOKEN.sub(_hide_token, text)
    return found[0] if shown == text else found[1] + _quoted(shown)


def _hide_url(found: re.Match[str]) -> str:
    """Hide a private URL whole, and a public one's path and query, which can name an account or hold a key."""
    rest = found["rest"] or ""
    path = rest.rstrip(".,;:!?")
    ending = rest[len(path) :]
    if is_private_place(found["place"]):
        return _mask(found[0].removesuffix(ending)) + ending
    return found["scheme"] + found["place"] + (path if len(path) < 2 else f"/{_CUT}") + ending


def _hide_ipv4(found: re.Match[str]) -> str:
    """Hide a private IPv4 address. `0.1.2.3` is likelier a list of cards, and stays."""
    address = _number_of(found[1], socket.AF_INET)
    if address is None or 0 < address < 2**24 or _LEADING_ZERO.search(found[1]) or _is_global(address):
        return found[0]
    return _mask(found[0])


def _number_of(address: str, family: socket.AddressFamily) -> int | None:
    """Parse an address many times quicker than `ipaddress`, which matters in a text of nothing but addresses."""
    try:
        return int.from_bytes(socket.inet_pton(family, address))
    except OSError:
        return None


def _is_global(ipv4: int) -> bool:
    if ipv4 >> 16 not in _MIXED_BLOCKS:
        return _is_global_block(ipv4 & 0xFFFF0000)
    return _is_global_block(ipv4 if ipv4 >> 8 == 0xC00000 else ipv4 & 0xFFFFFF00)  # 192.0.0.x is mixed itself


@cache
def _is_global_block(first: int) -> bool:
    return ipaddress.IPv4Address(first).is_global


def _hide_ipv6(found: re.Match[str]) -> str:
    """Hide a private IPv6 address, which may have a port straight after it or a label's colon before it."""
    text = found[0]
    start = 1 if text.startswith(":") and not text.startswith("::") else 0
    if not text[start:].lower().startswith(("fc", "fd", "fe", "::1", "::ffff:")):
        return text
    for candidate in (text[start:], text[start:].rpartition(":")[0]):
        address = _number_of(candidate.partition("%")[0], socket.AF_INET6)
        if address is not None and _is_private_ipv6(address):
            return text[:start] + _mask(text[start:])
    return text


def _is_private_ipv6(address: int) -> bool:
    """Return whether it is unique-local, link-local, site-local, loopback, or a private IPv4 address."""
    if address >> 32 == 0xFFFF:
        return not _is_global(address & 0xFFFFFFFF)
    return address == 1 or 0xFC00 <= address >> 112 <= 0xFDFF or 0xFE80 <= address >> 112 <= 0xFEFF


def _hide_name(found: re.Match[str]) -> str:
    """Hide a host name with a private ending, and any port and path that follow it."""
    name = found[1].lower().rstrip(".")
    is_host = name.endswith(PRIVATE_ENDINGS) and not _RUN_ON.match(found.string, found.start())
    if not (is_host or (name == "localhost" and found[2])):
        # What followed was read as this word's path, and may itself hold a private name.
        if _may_hold_name(found[2].lower()):
            return found[1] + _mask(found[2])
        return found[0]
    return _mask(found[0]) if found[2] else _mask(name) + found[1][len(name) :]
