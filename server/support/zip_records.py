"""The records of a zip whose members are already deflated.

`zipfile` can neither take such members nor write without keeping them all in mind, and its bytes may change with
Python's version. These must never change: people cite their hash.
"""

import struct
from datetime import datetime
from typing import NamedTuple

_FULL_16, _FULL_32 = 0xFFFF, 0xFFFFFFFF  # in a field, each says that ZIP64's record has the value
_PLAIN, _ZIP64 = 20, 45  # the versions that a reader needs
_DEFLATED = 8
_UNIX = 3 << 8
_ORDINARY_FILE = 0o100644 << 16


class ZipMember(NamedTuple):
    path: str  # ASCII
    crc: int
    packed_size: int
    size: int  # under 4 GiB


def member_header(member: ZipMember, at: datetime) -> bytes:
    return b"PK\3\4" + _described(member, at, _PLAIN, b"") + member.path.encode()


def directory_entry(member: ZipMember, at: datetime, offset: int) -> bytes:
    extra = struct.pack("<HHQ", 1, 8, offset) if offset >= _FULL_32 else b""
    version = _ZIP64 if extra else _PLAIN
    place = struct.pack("<HHHII", 0, 0, 0, _ORDINARY_FILE, min(offset, _FULL_32))
    head = struct.pack("<4sH", b"PK\1\2", _UNIX | version)
    return head + _described(member, at, version, extra) + place + member.path.encode() + extra


def directory_end(members: int, offset: int, size: int) -> bytes:
    """`offset` and `size` are the directory's."""
    few = min(members, _FULL_16)
    end = struct.pack("<4sHHHHIIH", b"PK\5\6", 0, 0, few, few, min(size, _FULL_32), min(offset, _FULL_32), 0)
    if members < _FULL_16 and max(offset, size) < _FULL_32:
        return end
    wide = struct.pack("<4sQHHIIQQQQ", b"PK\6\6", 44, _ZIP64, _ZIP64, 0, 0, members, members, size, offset)
    return wide + struct.pack("<4sIQI", b"PK\6\7", 0, offset + size, 1) + end


def _described(member: ZipMember, at: datetime, version: int, extra: bytes) -> bytes:
    time, date = at.hour << 11 | at.minute << 5 | at.second // 2, (at.year - 1980) << 9 | at.month << 5 | at.day
    return struct.pack("<HHHHHIIIHH", version, 0, _DEFLATED, time, date, *member[1:], len(member.path), len(extra))
