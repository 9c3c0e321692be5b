"""Which build this is, and which builds are released. The only module of this package that reads files.

A client declares its own hash, so the hash tells honest builds apart and proves nothing about a dishonest one.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from shared_scoring.releases import Release, ReleaseError, parse_releases
from shared_scoring.text_encoding import UnreadableText, decode_text

_PACKAGE = Path(__file__).resolve().parent
_KNOWN_HASHES = "known_hashes.toml"

PROMPTS = "runner/prompts"

# How a run is scored, and what a model sees. Named by path, because this package may not import the runner.
COVERED = ("shared_scoring", "runner/play", "runner/players", PROMPTS)

# Lower-case names of files and folders that Python, editors, merges and file managers leave behind.
_DROPPINGS = (
    *("__pycache__", "*.py[cod]"),
    *(".*", "#*#", "*~", "*.sw[nop]", "*.bak", "*.tmp", "*.orig", "*.rej"),
    *("thumbs.db", "desktop.ini"),
)


def code_hash(
    root: Path | None = None, *, prompt_dir: Path | None = None, extra: Mapping[str, bytes] | None = None
) -> str:
    """`sha256:` and the hex digest of `covered_files`, whatever their line endings."""
    digest = hashlib.sha256()
    for name, content in covered_files(root, prompt_dir=prompt_dir, extra=extra).items():
        text = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        digest.update(b"%b\0%d\0%b" % (name.encode(errors="backslashreplace"), len(text), text))
    return f"sha256:{digest.hexdigest()}"


def covered_files(
    root: Path | None = None, *, prompt_dir: Path | None = None, extra: Mapping[str, bytes] | None = None
) -> dict[str, bytes]:
    """What the hash covers, by name and in order.

    `root` holds the packages: a checkout or site-packages, by default the one this code runs from.
    `prompt_dir` stands in for the built-in prompts. `extra` is any other source in use, such as a user's player.
    """
    folders = {name: (root or _PACKAGE.parent) / name for name in COVERED}
    if prompt_dir is not None:
        if not prompt_dir.is_dir():
            raise NotADirectoryError(f"{prompt_dir} is not a folder of prompts")
        folders[PROMPTS] = prompt_dir
    files = {f"extra/{name}": content for name, content in (extra or {}).items()}
    for name, folder in folders.items():
        if folder.is_dir():
            files |= {f"{name}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in _sources(folder)}
    return dict(sorted(files.items()))


def _sources(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name == _KNOWN_HASHES or any(fnmatchcase(path.name.lower(), pattern) for pattern in _DROPPINGS):
            continue
        if path.is_dir():
            yield from _sources(path)
        elif path.is_file():
            yield path


def known_hashes_path() -> Path:
    """The file that KNOWN_HASHES names, else the copy shipped in the wheel, else the checkout's."""
    if chosen := os.environ.get("KNOWN_HASHES"):
        return Path(chosen).expanduser()
    shipped = _PACKAGE / _KNOWN_HASHES
    return shipped if shipped.is_file() else _PACKAGE.parent / _KNOWN_HASHES


def load_releases(path: Path | None = None) -> tuple[Release, ...]:
    """The list of releases, or a ReleaseError that names the file and the cause."""
    path = path or known_hashes_path()
    try:
        return parse_releases(decode_text(path.read_bytes()))
    except OSError as error:
        raise ReleaseError(f"{path}: cannot read the list of releases: {error.strerror}") from None
    except (ReleaseError, UnreadableText) as error:
        raise ReleaseError(f"{path}: {error}") from None
