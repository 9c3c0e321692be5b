from datetime import date

import pytest

from shared_scoring.system.releases import (
    Release,
    ReleaseError,
    add_release,
    format_releases,
    is_live,
    parse_releases,
    revoke_release,
)

A, B, C = (f"sha256:{digit * 64}" for digit in "abc")
DAY = date(2026, 1, 2)
RELEASES = (Release("0.5.0", A, DAY, True), Release("0.6.0", B, DAY), Release("0.7.0", B, DAY))
TEXT = format_releases(RELEASES)


@pytest.mark.parametrize("releases", [(), RELEASES])
def test_what_is_written_reads_back(releases):
    assert parse_releases(format_releases(releases)) == releases


def test_an_entry_copied_from_a_web_page_reads_the_same():
    assert parse_releases(TEXT.replace(" ", "\N{NO-BREAK SPACE}")) == RELEASES


def test_adding_replaces_only_the_entry_of_that_version():
    later = date(2026, 3, 4)
    assert add_release(RELEASES, "0.6.0", C, later) == (RELEASES[0], Release("0.6.0", C, later), RELEASES[2])
    assert add_release(RELEASES, "0.8.0", C, later) == (*RELEASES, Release("0.8.0", C, later))


def test_live_needs_version_and_hash_together_and_unrevoked():
    assert is_live(RELEASES, "0.6.0", B)
    assert not is_live(RELEASES, "0.6.0", A)
    assert not is_live(RELEASES, "0.8.0", B)
    assert not is_live(RELEASES, "0.5.0", A)


def test_revoking_keeps_the_entry():
    assert revoke_release(RELEASES, "0.6.0") == (RELEASES[0], Release("0.6.0", B, DAY, True), RELEASES[2])
    with pytest.raises(ReleaseError, match=r"listed: 0\.5\.0, 0\.6\.0"):
        revoke_release(RELEASES, "9")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("revoked = true", "revokd = true", "unknown field `revokd`"),
        ("revoked = true", 'revoked = "yes"', "revoked"),
        ("[[release]]", "[[releases]]", "unknown field `releases`"),
        ('"0.5.0"', '"0.5.0', "not TOML.*line 4"),
        ('"0.5.0"', '"0.6.0"', "listed twice"),
        ('"0.5.0"', '""', "not a version"),
        (A, "sha256:abc", "64 lower-case hex digits"),
    ],
)
def test_a_bad_list_names_its_fault(old, new, cause):
    with pytest.raises(ReleaseError, match=cause):
        parse_releases(TEXT.replace(old, new))
