"""Computes the code hash of this build, and reads the list of released builds.

A client declares its own hash, so the hash tells honest builds apart and proves nothing about a dishonest one.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from shared_scoring.system.releases import Release, ReleaseError, parse_releases
from shared_scoring.text.encoding import UnreadableText, decode_text

_PACKAGE = Path(__file__).resolve().parents[1]
_KNOWN_HASHES = "known_hashes.toml"

PROMPTS = "runner/prompts"

# What decides what a model sees and does, and what is recorded. By path, since this package may not import the runner.
COVERED = (
    # The model's side: what it is asked, and how its answer is read.
    PROMPTS,
    "runner/players/llm",
    "runner/players/player.py",
    # The game's side: how a move reaches it, and what is shown of it.
    "runner/games",
    "runner/setup/companion",
    "shared_scoring/actions.py",
    "shared_scoring/catalog",
    "shared_scoring/observe.py",
    "shared_scoring/phases.py",
    "shared_scoring/protocol/hosted.py",
    "shared_scoring/recall",
    "shared_scoring/referee",
    # The record: what is written down, and what is taken out of it.
    "runner/privacy",
    "runner/session",
    "shared_scoring/score.py",
    "shared_scoring/text/secrets.py",
    "shared_scoring/transcript",
    "shared_scoring/system/code_hash.py",
)
_LEFT_OUT = "runner/games/spawn/"  # it finds and launches Balatro, and changes no move

# Lower-case names of files and folders that Python, editors, merges and file managers leave behind.
_IGNORED = (
    *("__pycache__", "*.py[cod]"),
    *(".*", "#*#", "*~", "*.sw[nop]", "*.bak", "*.tmp", "*.orig", "*.rej"),
    *("thumbs.db", "desktop.ini", _KNOWN_HASHES),
)


def code_hash(
    root: Path | None = None, *, prompt_dir: Path | None = None, extra: Mapping[str, bytes] | None = None
) -> str:
    """Return `sha256:` and the hex digest of `covered_files`, whatever their line endings."""
    digest = hashlib.sha256()
    for name, content in covered_files(root, prompt_dir=prompt_dir, extra=extra).items():
        text = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        digest.update(b"%b\0%d\0%b" % (name.encode(errors="backslashreplace"), len(text), text))
    return f"sha256:{digest.hexdigest()}"


def covered_files(
    root: Path | None = None, *, prompt_dir: Path | None = None, extra: Mapping[str, bytes] | None = None
) -> dict[str, bytes]:
    """Read the files that the hash covers, by name and in order. A covered path that is missing is an error.

    `root` holds the packages: a checkout or site-packages, by default the one this code runs from.
    `prompt_dir` stands in for the built-in prompts. `extra` is any other source in use, such as a user's player.
    """
    places = {name: (root or _PACKAGE.parent) / name for name in COVERED}
    if prompt_dir is not None:
        if not prompt_dir.is_dir():
            raise NotADirectoryError(f"{prompt_dir} is not a folder of prompts")
        places[PROMPTS] = prompt_dir
    files = {f"extra/{name}": content for name, content in (extra or {}).items()}
    for name, place in places.items():
        if not place.exists():
            raise FileNotFoundError(f"{place} is missing, and the code hash covers it. Install Anteproof again.")
        files |= {(name / path.relative_to(place)).as_posix(): path.read_bytes() for path in _sources(place)}
    return {name: files[name] for name in sorted(files) if not name.startswith(_LEFT_OUT)}


def _sources(place: Path) -> Iterator[Path]:
    if place.is_file():
        yield place
    elif place.is_dir():
        for path in place.iterdir():
            if not any(fnmatchcase(path.name.lower(), pattern) for pattern in _IGNORED):
                yield from _sources(path)


def known_hashes_path() -> Path:
    """Return the file that KNOWN_HASHES names, else the copy shipped in the wheel, else the checkout's."""
    if chosen := os.environ.get("KNOWN_HASHES"):
        return Path(chosen).expanduser()
    shipped = _PACKAGE / _KNOWN_HASHES
    return shipped if shipped.is_file() else _PACKAGE.parent / _KNOWN_HASHES


def load_releases(path: Path | None = None) -> tuple[Release, ...]:
    """Read the list of releases, or raise a ReleaseError that names the file and the cause."""
    path = path or known_hashes_path()
    try:
        return parse_releases(decode_text(path.read_bytes()))
    except OSError as error:
        raise ReleaseError(f"{path}: cannot read the list of releases: {error.strerror}") from None
    except (ReleaseError, UnreadableText) as error:
        raise ReleaseError(f"{path}: {error}") from None
