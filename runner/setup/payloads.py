"""Downloads a part's archive, and checks and extracts it in memory."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx

from runner.faults import SetupFault
from runner.games.spawn.install import LOVELY_FILES
from runner.network import NoReply, get, shown_url
from runner.settings import Sources
from runner.settings.general import Download, download_settings
from runner.setup.archives import BadArchive, extract
from runner.setup.parts import COMPANION, LOVELY, GamePaths, Part, archive_path, is_wanted, is_within
from runner.setup.record import digest

COMPANION_FOLDER = Path(__file__).with_name("companion")

_DOWNLOAD_SECONDS = 600


@dataclass(frozen=True)
class Payload:
    """A part's files, ready to be written, and the SHA-256 of their archive."""

    part: Part
    sha256: str
    files: dict[str, bytes]  # by name from the part's root


def download_of(part: Part, places: GamePaths, sources: Sources) -> Download | None:
    """Return where a part is downloaded from, or None for the companion mod, which comes with the runner."""
    if part is COMPANION:
        return None
    return download_settings(sources, part.name, archive_path(part, places.game.system, arm=places.arm))


def expected_digest(download: Download | None) -> str | None:
    """Return the SHA-256 that a part's archive must have, if one is known."""
    return download.sha256 if download else _companion().sha256


def fetch(part: Part, places: GamePaths, download: Download | None) -> Payload:
    """Download and check a part's files. Raises SetupFault."""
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


def _library(archive: bytes, places: GamePaths) -> dict[str, bytes]:
    """Take one injector from Lovely's archive. A DLL keeps its name, which says what it stands in for."""
    names, chosen = LOVELY_FILES[places.game.system], places.game.lovely_path
    files = extract(archive, names.__contains__)
    if (name := next(filter(files.get, names), None)) is None:
        raise BadArchive(f"holds no {' or '.join(names)}")
    return {chosen.name if chosen else name: files[name]}


def _mod(archive: bytes, part: Part) -> dict[str, bytes]:
    files = extract(archive, partial(is_wanted, part))
    for needed in part.needs:
        if not any(is_within(name, needed) for name in files):
            raise BadArchive(f"holds no {needed}")
    if not any(name.endswith(".lua") for name in files):
        raise BadArchive("holds no Lua file")
    return {f"{part.folder}/{name}": content for name, content in files.items()}


def _companion() -> Payload:
    files = {f"{COMPANION.folder}/{name}": (COMPANION_FOLDER / name).read_bytes() for name in COMPANION.needs}
    return Payload(COMPANION, digest(b"".join(files.values())), files)
