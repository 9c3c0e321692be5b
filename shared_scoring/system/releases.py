"""The list of released builds, as kept in `known_hashes.toml`."""

import datetime
import re
import tomllib
from collections.abc import Iterable

import msgspec
import tomli_w

_VERSION = re.compile(r"[0-9A-Za-z][0-9A-Za-z.+!_-]{0,199}")
_HASH = re.compile(r"sha256:[0-9a-f]{64}")

_HEADER = """\
# The builds whose runs are official. Change it with `server release add | revoke`; see docs/develop.md.
"""


class ReleaseError(ValueError):
    """The list cannot be read or changed as asked. The message names the cause."""


class Release(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One build. Unknown keys are errors, since a misspelt `revoked` would leave it live."""

    version: str
    hash: str
    date: datetime.date
    revoked: bool = False


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    release: tuple[Release, ...] = ()


def parse_releases(text: str) -> tuple[Release, ...]:
    """Read the list from TOML, or raise ReleaseError."""
    # An entry copied from a web page may hold no-break spaces.
    text = text.removeprefix("\ufeff").replace("\N{NO-BREAK SPACE}", " ")
    try:
        releases = msgspec.convert(tomllib.loads(text), _Document).release
    except tomllib.TOMLDecodeError as error:
        raise ReleaseError(f"not TOML: {error}") from None
    except msgspec.ValidationError as error:
        raise ReleaseError(f"not a list of releases: {error}") from None
    versions: set[str] = set()
    for release in releases:
        _check(release)
        if release.version in versions:
            raise ReleaseError(f"version {release.version} is listed twice")
        versions.add(release.version)
    return releases


def format_releases(releases: Iterable[Release]) -> str:
    """Write the list as TOML."""
    tables = (f"[[release]]\n{tomli_w.dumps(msgspec.structs.asdict(release))}" for release in releases)
    return "\n".join([_HEADER, *tables])


def add_release(releases: Iterable[Release], version: str, hash: str, date: datetime.date) -> tuple[Release, ...]:
    """Return the list with a live entry for `version`, in the place of that version's old one or else at the end."""
    added = Release(version, hash, date)
    _check(added)
    return tuple(({release.version: release for release in releases} | {version: added}).values())


def revoke_release(releases: Iterable[Release], version: str) -> tuple[Release, ...]:
    """Return the list with this version marked as revoked."""
    by_version = {release.version: release for release in releases}
    if version not in by_version:
        raise ReleaseError(f"no release has version {version!r}; listed: {', '.join(by_version) or 'none'}")
    by_version[version] = msgspec.structs.replace(by_version[version], revoked=True)
    return tuple(by_version.values())


def is_live(releases: Iterable[Release], version: str, hash: str) -> bool:
    """Tell whether this version and hash are listed, and not revoked."""
    return any(release.version == version and release.hash == hash and not release.revoked for release in releases)


def is_official(releases: Iterable[Release], version: str, hash: str, client_score_agrees: bool) -> bool:
    """Tell whether a run is official. A board's database tags by a function of the same name."""
    return client_score_agrees and is_live(releases, version, hash)


def _check(release: Release) -> None:
    if not _VERSION.fullmatch(release.version):
        raise ReleaseError(f"{release.version!r} is not a version, such as 1.2.0")
    if not _HASH.fullmatch(release.hash):
        raise ReleaseError(
            f"the hash of version {release.version} must be `sha256:` and 64 lower-case hex digits, "
            f"not {release.hash!r}"
        )
