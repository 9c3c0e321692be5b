"""Where `runner setup` gets a part's archive, and what its digest must be."""

import re
from dataclasses import dataclass, field

import httpx

from runner.settings.setting import Setting
from runner.settings.sources import Sources

DEFAULT_ORIGIN = "https://github.com"


@dataclass(frozen=True)
class Download:
    url: httpx.URL = field(repr=False)
    sha256: str | None


def download_settings(sources: Sources, part: str, path: str) -> Download:
    """`path` is the archive's, on GitHub or a mirror. The prefix keeps these apart from what the game is given."""
    mirror = sources.find("SETUP_MIRROR", "setupMirror")
    address = sources.find(f"SETUP_{part.upper()}_URL", f"{part}Url")
    digest = sources.find(f"SETUP_{part.upper()}_SHA256", f"{part}Sha256")
    if address:
        url = address.as_url()
    else:
        origin = mirror.as_url() if mirror else httpx.URL(DEFAULT_ORIGIN)
        url = origin.copy_with(path=f"{origin.path.rstrip('/')}/{path}")
    return Download(url, _sha256(digest) if digest else None)


def _sha256(setting: Setting) -> str:
    digest = setting.as_text().lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise setting.error("expected a SHA-256 digest alone: 64 hexadecimal digits")
    return digest
