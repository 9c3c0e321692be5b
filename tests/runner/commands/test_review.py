"""`runner review`."""

import json

import msgspec
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from runner.cli import main
from runner.terminal.review_lines import review_lines
from shared_scoring.review import review
from shared_scoring.transcript.schema import Transcript
from tests.games import honest_body, impossible_body


@pytest.fixture
def files(tmp_path):
    for name, body in {"honest": honest_body(), "impossible": impossible_body(), "broken": {}}.items():
        (tmp_path / name).write_text(json.dumps(body))
    return [str(tmp_path / name) for name in ("broken", "impossible", "honest")]


def test_json_has_one_object_a_file_and_a_bad_file_stops_no_other(files):
    result = CliRunner().invoke(main, ["review", "--json", *files])
    objects = [json.loads(line) for line in result.output.splitlines()]
    assert (result.exit_code, [it["status"] for it in objects]) == (1, ["unreadable", "not_reviewed", "reviewed"])
    first = objects[2]["plays"][0]
    assert (first["move"], first["hand"], first["cards"]) == (1, "High Card", [0])
    assert first["bestChips"] > first["chips"] > 0
    assert len(first["bestCards"]) > 1


def test_text_names_the_mistakes_and_explains_them_if_asked(files):
    plain, explained = (CliRunner().invoke(main, ["review", *flags, files[2]]) for flags in ([], ["--explain"]))
    assert plain.exit_code == 0
    assert "lost: accuracy 0%, 4 mistakes in 4 plays" in plain.output
    assert "move 2, ante 1, Small Blind, 300 to go" in plain.output
    assert "never enters a rank" in plain.output
    assert ("level 1" in plain.output, "level 1" in explained.output) == (False, True)


def test_text_tells_expected_from_scored_and_its_chips_left_add_up():
    transcript = msgspec.convert(honest_body(), Transcript)
    made = review(transcript)
    luck = {"chips": 90, "expected_chips": 40.25, "best_chips": 500.5, "best_steps": (), "chips_left": 259.75}
    plays = (replace(made.plays[0], **luck), *made.plays[1:])
    made = replace(made, plays=plays, summary=replace(made.summary, judged=16, mistakes=15))
    text = "\n".join(review_lines(transcript, made, explain=False))
    assert text.startswith("accuracy 6.3%")
    assert "40.25 expected, scored 90" in text and "500.5 expected" in text
    assert "259.75 (300 needed, less 40.25)" in text
    left = [float(line.split()[1]) for line in text.splitlines() if line.startswith("    left ")]
    assert len(left) == 4 and f"table, {sum(left):,} in all" in text


def test_many_games_end_with_a_summary_of_each_entry_in_which_a_game_counts_once(files, tmp_path):
    for name, body in {"second": honest_body("BENCH02"), "other": honest_body(model="other")}.items():
        (tmp_path / name).write_text(json.dumps(body))
    result = CliRunner().invoke(main, ["review", *files, files[2], str(tmp_path / "second"), str(tmp_path / "other")])
    _, first, second = result.output.split("\nSummary of ")
    assert first.startswith("test-model") and "of 2 lost games" in first and "High Card: 8 (100%)" in first
    assert second.startswith("other") and "of 1 lost game," in second
    assert "Summary of" not in CliRunner().invoke(main, ["review", files[2]]).output
