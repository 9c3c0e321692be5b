"""Comparing versions as the mods write them: `26.829.0`, `1.0.0-beta-1221a`, `1.0.0~BETA-1221a-STEAMODDED`."""

import re

_VERSION = re.compile(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})(?:[-~](alpha|beta)(?:-(\d{1,9})([a-z]*))?)?", re.IGNORECASE)
_STAGES = ("alpha", "beta", "")


def version_in(text: str) -> str | None:
    """The first in the text, spelled as a release's tag is."""
    found = _VERSION.search(text)
    return found[0].lower().replace("~", "-") if found else None


def is_older(version: str, other: str) -> bool:
    """Both are as `version_in` gives them."""
    return _rank(version) < _rank(other)


def _rank(version: str) -> tuple[int, int, int, int, int, str]:
    major, minor, patch, stage, build, letter = _VERSION.findall(version)[0]
    return int(major), int(minor), int(patch), _STAGES.index(stage), int(build or 0), letter
