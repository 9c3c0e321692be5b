"""Fetching a snapshot into a temporary file."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from runner.faults import Fault
from runner.support.addresses import shown
from runner.support.web import NoReply, Reply, chunks, opened

_SILENCE_SECONDS = 30


class NotDownloaded(Fault):
    """There is no archive to audit."""


def download_url(url: httpx.URL) -> httpx.URL:
    """A snapshot's page stands for its download. Any other address, a mirror's for one, is taken as it is."""
    board, found, name = url.path.rstrip("/").rpartition("/snapshots/")
    if not found or "/" in name or name.lower().endswith(".zip"):
        return url
    return url.copy_with(path=f"{board}/api/snapshot", params={"name": name}, fragment=None)


@contextmanager
def downloaded(url: httpx.URL, on_bytes: Callable[[int], object]) -> Iterator[Path]:
    """It takes at most half of the disk's free space."""
    url = download_url(url)
    with tempfile.TemporaryDirectory(prefix="anteproof-audit-") as folder:
        path = Path(folder, "snapshot.zip")
        try:
            with opened(url, _SILENCE_SECONDS, roam=True) as response, path.open("wb") as file:
                if response.status_code != httpx.codes.OK:
                    raise NoReply(f"the answer was {Reply(response.status_code, b'').status_line}")
                for chunk in chunks(response, shutil.disk_usage(folder).free // 2):
                    file.write(chunk)
                    on_bytes(file.tell())
        except (NoReply, OSError) as error:
            raise NotDownloaded(f"{shown(url)} cannot be downloaded: {error}") from None
        yield path
