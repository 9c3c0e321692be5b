"""The tables on a snapshot's page."""

import hashlib
import re

import msgspec
import pytest

from server.leaderboard.track_sizes import MOST_OTHER_TRACKS
from server.web.pages.snapshots import MOST_LINES, render_tables
from shared_scoring.leaderboard.snapshot import SnapshotRun
from shared_scoring.leaderboard.snapshot_tables import tables_of
from tests.shared_scoring.leaderboard.test_snapshot import random_runs

# Of what release 0.6.0 shows for `random_runs(0)`, with each run of white space as one space.
FIRST_PAGE = "79d9c63980874a05becdfa3d63dd3f7088a39a9585748b4892b4bf7bb373c058"


def page_of(lines, ranking):
    tables = tables_of(msgspec.convert(lines, list[SnapshotRun]), ranking)
    return " ".join(render_tables(msgspec.json.encode(tables), ranking).split())


def run(submitter="a", *, trusted=False, model="one", ante=12, score=10):
    line = random_runs(0, 1)[0] | {"submitter": submitter, "handle": None, "trusted": trusted, "modelId": model}
    track = {"game": "real", "deck": "RED", "stake": "WHITE", "targetAnte": ante}
    line["verdict"] |= {"track": track, "score": score, "seed": "BENCH01", "outcome": "lost"}
    return line | {"vouched": True, "waiting": False}


def test_a_snapshot_of_release_0_6_0_keeps_its_tables():
    assert hashlib.sha256(page_of(random_runs(0), 1).encode()).hexdigest() == FIRST_PAGE


@pytest.mark.parametrize("ranking", [1, 2])
def test_strangers_tracks_are_bounded_and_push_out_no_standard_or_trusted_one(ranking):
    junk = [run(ante=ante) for ante in range(20, 25 + MOST_OTHER_TRACKS) for _ in range(2)]
    page = page_of([*junk, run(ante=12), run("t", trusted=True, ante=39, score=77.7)], ranking)
    assert page.count("<h2") == MOST_OTHER_TRACKS + 2
    assert "5 more tracks" in page and "77.7" in page


def test_claims_are_folded_under_a_confirmed_row_and_the_others_have_a_line_each():
    claims = [run("a", score=91), run("a", model="two", score=20), run("b", model="two", score=30)]
    confirmed, self_reported = page_of([*claims, run("t", trusted=True, score=5)], 2).split("<h3")[1:]
    assert re.findall(r"<strong>(.*?)<", confirmed) == ["5.0"]
    assert re.findall(r"<b>(.*?)<", confirmed) == ["91.0"]
    assert re.findall(r"<strong>(.*?)<", self_reported) == ["30.0", "20.0"]


def test_self_reported_lines_are_bounded():
    page = page_of([run(f"key{number}") for number in range(MOST_LINES + 3)], 2)
    assert page.count('scope="row"') == MOST_LINES
    assert "and 3 more" in page
