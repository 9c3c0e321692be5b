"""The game's `.jkr` files: a Lua table, deflated. One top-level field is edited, and every other byte is kept."""

import re
import zlib
from pathlib import Path

from runner.faults import GameFault
from runner.games.spawn.files import shown
from shared_scoring.system.atomic_write import atomic_write

_RAW_DEFLATE = -15
_STRING = rb'"(?:[^"\\]|\\.)*"'
_OPENING = re.compile(rb"\s*return\s*\{")
_TOKEN = re.compile(rb'\["(?P<key>\w+)"\]\s*=\s*(?P<value>[\w.+-]+)|' + _STRING + rb"|[{}]", re.DOTALL)


def read_field(path: Path, key: str) -> str | None:
    """The Lua text of a number or a boolean."""
    found = _find(_table(path), key)
    return found["value"].decode() if found else None


def write_field(path: Path, key: str, value: str) -> None:
    table = _table(path)
    if found := _find(table, key):
        table = table[: found.start("value")] + value.encode() + table[found.end("value") :]
    else:
        table = table.replace(b"{", f'{{["{key}"]={value},'.encode(), 1)
    atomic_write(path, zlib.compress(table, wbits=_RAW_DEFLATE))


def _table(path: Path) -> bytes:
    content = path.read_bytes()
    try:
        table = content if _OPENING.match(content) else zlib.decompress(content, _RAW_DEFLATE)
    except zlib.error:
        table = b""
    if not _OPENING.match(table):
        raise GameFault(f"{shown(path)} is damaged, or is not one of Balatro's files.")
    return table


def _find(table: bytes, key: str) -> re.Match[bytes] | None:
    depth = 0
    for token in _TOKEN.finditer(table):
        depth += (token[0] == b"{") - (token[0] == b"}")
        if depth == 1 and token["key"] == key.encode():
            return token
    return None
