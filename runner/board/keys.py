"""The keys by which boards know this user. Each board has its own, so none can pose as the user to another."""

import hashlib
import re
import secrets
from pathlib import Path

import httpx
from filelock import FileLock
from platformdirs import user_data_path

from runner.network import runs_url
from shared_scoring.leaderboard.names import pseudonym_of
from shared_scoring.protocol.replies import KEY_HEADER, KEY_PATTERN
from shared_scoring.system.atomic_write import atomic_write

_LOCK_SECONDS = 10


class NoKey(Exception):
    """No key can be kept. A temporary one would hold the user's handle for good, so the run goes without any."""


def key_path(board: httpx.URL) -> Path:
    """Return the file of a board's key, by host, port and path. Moving to https or a new password keeps it."""
    url = runs_url(board)
    digest = hashlib.sha256(repr((url.raw_host, url.port, url.path)).encode()).hexdigest()[:16]
    name = re.sub(r"[^a-z0-9.-]", "_", url.raw_host.decode())[:60]
    return user_data_path("anteproof", appauthor=False) / "keys" / f"{name}-{digest}.key"


def key_header(board: httpx.URL, key: str) -> dict[str, str]:
    """Return the header that carries a key: `Authorization`, unless credentials in the URL need that."""
    return {KEY_HEADER: key} if board.userinfo else {"Authorization": f"Bearer {key}"}


def key_for(board: httpx.URL, *, create: bool = True) -> str:
    """Return this board's key, which is made on first use, or raise NoKey."""
    try:
        path = key_path(board)
    except RuntimeError:
        raise NoKey("there is no home folder to keep a key in") from None
    try:
        if create and not path.exists():
            _create(path)
        key = path.read_bytes().decode("utf-8-sig", "replace").strip()
    except OSError as error:
        raise NoKey(f"no key can be kept in {path}: {error.strerror or 'it is locked'}") from None
    if not re.fullmatch(KEY_PATTERN, key):
        raise NoKey(f"{path} holds no key; restore it, or delete it to get a new one")
    return key


def pseudonym_on(board: httpx.URL) -> str:
    """Return the name by which a board knows this user, which is `anonymous` while there is no key. It makes none."""
    try:
        return pseudonym_of(hashlib.sha256(key_for(board, create=False).encode()).digest())
    except NoKey:
        return pseudonym_of(None)


def _create(path: Path) -> None:
    """Write a new key. The file appears whole, and of runners that race, all use the first one's."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.parent / ".lock", timeout=_LOCK_SECONDS):
        if not path.exists():
            atomic_write(path, f"{secrets.token_urlsafe(32)}\n".encode(), private=True)
