"""A part's files, fetched and vetted in memory."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx

from runner.faults import SetupFault
from runner.games.spawn.install import LOVELY_FILES
from runner.network import NoReply, get, shown_url
from runner.settings import Sources
from runner.settings.general import Download, download_settings
from runner.setup.archives import BadArchive, unpack
from runner.setup.parts import COMPANION, LOVELY, Part, Places, archive_path, is_wanted, is_within
from runner.setup.record import digest

COMPANION_FOLDER = Path(__file__).with_name("companion")

_DOWNLOAD_SECONDS = 600


@dataclass(frozen=True)
class Payload:
    part: Part
    sha256: str
    files: dict[str, bytes]  # by name from the part's root


def download_of(part: Part, places: Places, sources: Sources) -> Download | None:
    """None for the companion mod, which comes with the runner."""
    if part is COMPANION:
        return None
    return download_settings(sources, part.name, archive_path(part, places.game.system, arm=places.arm))


def expected_digest(download: Download | None) -> str | None:
    return download.sha256 if download else _companion().sha256


def fetch(part: Part, places: Places, download: Download | None) -> Payload:
    if download is None:
        return _companion()
    source = f"{part.title}'s archive at {shown_url(download.url)}"
    archive = _downloaded(part, download.url)
    sha256 = digest(archive)
    if download.sha256 not in (None, sha256):
        raise SetupFault(f"{source} has the SHA-256 {sha256}, not the configured {download.sha256}.")
    try:
        files = _library(archive, places) if part is LOVELY else _mod(archive, part)
    except BadArchive as error:
        raise SetupFault(f"{source} {error}.") from None
    return Payload(part, sha256, files)


def _downloaded(part: Part, url: httpx.URL) -> bytes:
    try:
        reply = get(url, _DOWNLOAD_SECONDS, roam=True)
        if reply.status == httpx.codes.OK:
            return reply.body
        cause = f"it answered {reply.status_line}"
    except NoReply as error:
        cause = str(error)
    raise SetupFault(
        f"Cannot download {part.title} from {shown_url(url)}: {cause}. "
        f"Try again, or give another address in SETUP_MIRROR or SETUP_{part.name.upper()}_URL."
    )


def _library(archive: bytes, places: Places) -> dict[str, bytes]:
    name = LOVELY_FILES[places.game.system]
    if not (content := unpack(archive, lambda found: found == name).get(name)):
        raise BadArchive(f"holds no {name}")
    return {places.game.lovely.name: content}


def _mod(archive: bytes, part: Part) -> dict[str, bytes]:
    files = unpack(archive, partial(is_wanted, part))
    for needed in part.needs:
        if not any(is_within(name, needed) for name in files):
            raise BadArchive(f"holds no {needed}")
    if not any(name.endswith(".lua") for name in files):
        raise BadArchive("holds no Lua file")
    return {f"{part.folder}/{name}": content for name, content in files.items()}


def _companion() -> Payload:
    files = {f"{COMPANION.folder}/{name}": (COMPANION_FOLDER / name).read_bytes() for name in COMPANION.needs}
    return Payload(COMPANION, digest(b"".join(files.values())), files)
