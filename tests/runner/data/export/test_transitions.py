import gzip
from itertools import pairwise
from pathlib import Path

import pytest

from runner import GameClient
from shared_scoring.score import progress
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.transcript.facts import facts_of
from tests.games import body_of, honest_body, impossible_body, judge, long_body
from tests.runner.data.evalatro.stores import runner
from tests.runner.data.export.commands import exported, lines_of, save, seeds
from tests.shared_data import needs_shared, shared_files


@pytest.mark.parametrize("target_ante", [1, 12])
def test_each_reward_is_the_change_in_progress(target_ante):
    body = long_body("LONG7", target_ante=target_ante)
    lines = exported(save(body))
    states = facts_of(decode_transcript(Path("game.json").read_bytes()).states())
    reached = [round(progress(states[: count + 1], target_ante), 10) for count in range(len(states))]
    assert [line["reward"] for line in lines] == [float(after - before) for before, after in pairwise(reached)]
    assert sum(line["reward"] for line in lines) == pytest.approx(judge(body).progress)
    assert [line["action"] for line in lines] == [{"tool": m["tool"], "args": m["args"]} for m in body["moves"]]
    assert all(line["next_state"] == following["state"] for line, following in pairwise(lines))
    assert [line["done"] for line in lines] == [False] * (len(lines) - 1) + [True]
    assert not any(line["truncated"] or line["next_state_derived"] for line in lines)
    assert all(isinstance(line["state"]["used_vouchers"], list) for line in lines)


@needs_shared
def test_the_rewards_of_real_games_add_up_to_their_progress():
    for path in shared_files("submissions")[::8]:
        verdict = lines_of(runner("verify", "--json", path))[0]
        assert sum(line["reward"] for line in exported(path)) == pytest.approx(verdict["progress"])


def test_an_illegal_move_is_kept_and_an_unfinished_game_is_truncated():
    moves = honest_body()["moves"]
    refused = moves[1] | {"args": {"cards": [99]}, "illegal": "BAD_INDEX - no such card"}
    lines = exported(save(body_of([moves[0], refused, moves[1]], moves[2]["state"])))
    assert [line["illegal"] for line in lines] == ["", "BAD_INDEX - no such card", ""]
    assert (lines[1]["reward"], lines[1]["next_state"]) == (0, lines[1]["state"])
    assert [line["truncated"] for line in lines] == [False, False, True]


def test_a_missing_final_state_is_null():
    last = exported(save(honest_body() | {"finalState": None}))[-1]
    assert (last["next_state"], last["reward"], last["done"], last["truncated"]) == (None, 0, True, False)


@pytest.mark.parametrize("source", [["game.json"], []], ids=["named", "in the runs folder"])
def test_every_run_is_scrubbed_with_its_models_name(source):
    secret = "Planted0Secret0Value"
    Path(".env").write_text(f"BASE_KEY={secret}\n")
    body = honest_body(model=f"/home/ada/{secret}.gguf")
    body["model"]["settings"] = {"reasoningEffort": secret}
    body["moves"][0]["args"] = {"notes": secret}
    Path("runs").mkdir()
    Path("runs/game.json.gz").write_bytes(gzip.compress(Path(save(body)).read_bytes()))
    line = exported(*source)[0]
    assert line["action"]["args"] == {"notes": "[hidden]"}
    assert (line["run"]["model"], line["run"]["effort"]) == ("~/[hidden].gguf", "[hidden]")


def test_a_game_that_was_left_is_counted_and_exported_only_by_name():
    with GameClient("practice", runs_dir="runs") as client:
        client.start_run("A")
        client.execute_action({"tool": "select_blind"})
    assert "Left out 1 run: unfinished" in runner("export").stderr
    assert [line["truncated"] for line in exported("runs/*.json.gz")] == [True]


def test_the_tracks_that_a_filter_leaves_out_are_named_as_it_takes_them():
    result = runner("export", save(long_body("LONG7", target_ante=1)), "--track", "real")
    assert (result.exit_code, "real,RED,WHITE,1\n" in result.stderr) == (1, True)


def test_filters():
    save(honest_body("A", model="Acme/One"), "a.json")
    save(long_body("LONG7", model="two", target_ante=1), "b.json")
    Path("c.json").write_text(Path("a.json").read_text().replace('"seed": "A"', '"seed": "C"'))
    assert seeds(exported("*.json")) == ["A", "C", "LONG7"]
    assert seeds(exported("*.json", "--model", "acme/ONE")) == ["A", "C"]
    assert seeds(exported("*.json", "--min-score", 100)) == ["LONG7"]
    assert seeds(exported("*.json", "--max-score", 50, "--evidence", "replayed")) == ["A"]
    assert seeds(exported("*.json", "--evidence", "consistent")) == ["C"]
    assert seeds(exported("*.json", "--track", "real, red, white, 1", "--track", "practice")) == ["LONG7"]


def test_a_copy_is_written_once_and_bad_files_stop_nothing():
    Path("notes.txt").write_text("hello")
    copy = honest_body("A") | {"submittedAt": 1}
    files = ["notes.txt", save(impossible_body(), "bad.json"), save(honest_body("A")), save(copy, "copy.json"), "gone"]
    result = runner("export", *files)
    assert (result.exit_code, seeds(lines_of(result))) == (1, ["A"])
    for said in ("notes.txt: unreadable", "bad.json: refused", "gone: unreadable", "1 run: duplicate"):
        assert said in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.json --board http://127.0.0.1", "name one source"),
        ("--board localhost", "must start with http://"),
        ("--min-score 9 --max-score 8", "no higher than --max-score"),
        ("--rebuilt-prompts", "go with --format chat"),
        ("--arguments string", "go with --format chat"),
        ("--format chat --rebuilt-prompts --no-metadata", "would drop the mark"),
        ("--track real,MAUVE", "expected GAME,DECK,STAKE,ANTE"),
        ("a.json -o a.json", "one of the files to read"),
        ("-o nowhere/out.jsonl", "cannot be written"),
        ("", "no run in the folder runs"),
    ],
)
def test_a_wrong_command_is_explained(arguments, cause):
    result = runner("export", *arguments.split())
    assert result.exit_code
    assert cause in result.stderr
