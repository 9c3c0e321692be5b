"""Chat examples, against what a model on loopback was really sent."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from runner.players.llm import tools_for
from runner.players.llm.prompt import BUILT_IN, Prompt, load_prompt
from shared_scoring.system.code_hash import load_releases
from tests.games import honest_body, long_body
from tests.providers import Raw, in_turn, json_reply, scripted_provider, text_reply, tool_reply
from tests.runner.data.evalatro.stores import runner
from tests.runner.data.export.commands import FIRST_PROMPTS, exported, save

CHAT = ("--format", "chat")
BENCH = ("bench", "--game", "practice", "--runs-per-seed", 1, "--no-submit")


def play(mode, replies, *options, seed="BENCH01", commands=1):
    """The requests that the model got."""
    with scripted_provider(in_turn(*replies)) as provider:
        settings = f"BASE_URL={provider.base_url}\nMODEL=acme/one\nMODEL_MODE={mode}\nTARGET_ANTE=2\n"
        Path(".env").write_text(settings)
        results = [runner(*BENCH, "--seeds", seed, *options) for _ in range(commands)]
    assert results[-1].exit_code == 0, results[-1].output
    return provider.requests


def short_game(notes=""):
    return [tool_reply(move["tool"], move["args"] | {"notes": notes}) for move in honest_body()["moves"]]


def asked(example_or_request, count=2):
    return example_or_request["messages"][:count], example_or_request.get("tools")


def marks(lines):
    return [line["metadata"]["prompt"] for line in lines]


@pytest.mark.parametrize(("mode", "reply"), [("tools", tool_reply), ("json", json_reply)])
def test_the_messages_are_those_that_were_sent(mode, reply):
    moves = [(move["tool"], move["args"]) for move in long_body("LONG7", target_ante=2)["moves"]]
    notes = {1: "plan ♠ one", 3: "", 5: "long " * 400, 8: "key sk-abcdefgh12345678ABCDEFGH"}
    moves = [(tool, args | ({"notes": notes[n]} if n in notes else {})) for n, (tool, args) in enumerate(moves)]
    replies = [reply(tool, args, reasoning=f"thought {n}") for n, (tool, args) in enumerate(moves)]
    # The model is asked again after plain text. In JSON mode it then writes the same, which is an illegal move.
    prose = 2 if mode == "json" else 1
    replies[10:10] = [text_reply("Let me think.")] * prose
    replies[7:7] = [Raw(401, {"error": "the game pauses here, and is resumed"})]
    replies[2:2] = [reply("play_hand", {"cards": [99], "notes": "written with a refused move"})]
    requests = play(mode, replies, seed="LONG7", commands=2)

    lines = exported(*CHAT)
    answered = [request for n, request in enumerate(requests) if n not in (2, 8, *range(12, 12 + prose))]
    assert [asked(line) for line in lines] == [asked(request, None) for request in answered]
    assert marks(lines) == ["exact"] * len(moves)
    assert 'play_hand {"cards":[99]}\nBAD_INDEX' in lines[2]["messages"][1]["content"]
    assert sum(": Let me think.\n" in line["messages"][1]["content"] for line in lines) == (mode == "json")
    assert len({json.dumps(line["tools"]) for line in lines}) >= 4 if mode == "tools" else "tools" not in lines[0]

    answer, (tool, args) = lines[1]["messages"][2], moves[1]
    if mode == "tools":
        [call] = answer["tool_calls"]
        assert (call["function"]["name"], call["function"]["arguments"]) == (tool, args)
        assert answer["content"] == "thought 1"
    else:
        written = {"reasoning": "thought 1", "tool": tool, "args": {"cards": args["cards"]}, "notes": args["notes"]}
        assert json.loads(answer["content"]) == written


def test_a_run_with_its_own_prompts_needs_that_very_folder():
    shutil.copytree(BUILT_IN, "mine")
    Path("mine/system.j2").write_text("Mine. {{ state.score }} {{ state.blinds }} {{ state.poker_hands }}")
    requests = play("tools", short_game(), "--prompt-dir", "mine")
    assert [asked(line) for line in exported(*CHAT, "--prompt-dir", "mine")] == list(map(asked, requests))

    Path("mine/system.j2").write_text("Edited.")
    for options in ([], ["--prompt-dir", "mine"]):
        result = runner("export", *CHAT, *options)
        assert (result.exit_code, result.stdout) == (1, "")
        assert "5 moves: prompt not known" in result.stderr


def test_a_baseline_and_evalatros_runner_never_saw_our_prompt():
    runner(*BENCH, "naive", "--seeds", "BENCH01")
    for source in ([], [save(honest_body())]):
        assert runner("export", *CHAT, *source).stdout == ""
        assert set(marks(exported(*CHAT, *source, "--rebuilt-prompts"))) == {"rebuilt"}


def test_another_prompt_is_not_known_nor_one_whose_notes_a_board_may_have_redacted():
    play("tools", short_game(notes="see https://example.com/…"))
    [path] = Path("runs").glob("*.gz")
    body = json.loads(gzip.decompress(path.read_bytes()))
    assert marks(exported(*CHAT)) == ["exact"] * 5
    assert marks(exported(*CHAT, save(body), "--rebuilt-prompts")) == ["exact"] + ["rebuilt"] * 4
    other_prompt = save(body | {"model": body["model"] | {"promptHash": "sha256:" + "1" * 64}}, "other.json")
    assert marks(exported(*CHAT, other_prompt, "--rebuilt-prompts")) == ["rebuilt"] * 5
    assert marks(exported(*CHAT, other_prompt, "game.json")) == ["exact"]
    assert {tuple(line) for line in exported(*CHAT, "--no-metadata")} == {("messages", "tools")}


def test_the_export_goes_by_the_prompt_hash_and_knows_that_of_the_release_which_recorded_none():
    requests = play("tools", short_game())
    [path] = Path("runs").glob("*.gz")
    body = json.loads(gzip.decompress(path.read_bytes())) | {"codeHash": "sha256:" + "1" * 64}
    assert [asked(line) for line in exported(*CHAT, save(body))] == list(map(asked, requests))
    assert body["model"].pop("promptHash") == load_prompt().hash
    assert marks(exported(*CHAT, save(body), "--rebuilt-prompts")) == ["rebuilt"] * 5

    body["codeHash"] = load_releases()[0].hash
    assert marks(exported(*CHAT, save(body), "--rebuilt-prompts")) == ["rebuilt"] * 5
    first = ("--prompt-dir", str(FIRST_PROMPTS))
    assert marks(exported(*CHAT, *first, save(body))) == ["exact"] * 5
    del body["model"]["settings"]  # as a baseline's
    assert marks(exported(*CHAT, *first, save(body), "--rebuilt-prompts")) == ["rebuilt"] * 5


def test_the_last_releases_prompt_keeps_its_hash_and_is_not_todays():
    released = load_prompt(FIRST_PROMPTS.with_name("prompts_0_6_0")).hash
    assert released == "sha256:475e81a34bc730cf1db10fed4cd1d3465aed3e2796de227ce9c81efc596154a8" != load_prompt().hash


@pytest.mark.parametrize(
    "change", [{"args": {"cards": [99], "from": "~/x"}}, {"diagnostic": {"shortened": True}}], ids=["redacted", "cut"]
)
def test_the_turn_after_a_refused_move_that_has_lost_text_is_not_exact(change):
    play("tools", [tool_reply("play_hand", {"cards": [99]}), *short_game()])
    [path] = Path("runs").glob("*.gz")
    body = json.loads(gzip.decompress(path.read_bytes()))
    assert marks(exported(*CHAT, save(body))) == ["exact"] * 5
    body["moves"][0] |= change
    assert marks(exported(*CHAT, save(body), "--rebuilt-prompts")) == ["rebuilt"] + ["exact"] * 4


def test_the_prompt_hash_is_of_the_templates_and_tools_whatever_the_line_endings(monkeypatch):
    sources = {path.relative_to(BUILT_IN).as_posix(): path.read_text("utf-8") for path in BUILT_IN.rglob("*.j2")}
    ours = load_prompt().hash
    assert Prompt({name: text.replace("\n", "\r\n") for name, text in reversed(sources.items())}).hash == ours
    assert Prompt(sources | {"retry.j2": "Call a tool."}).hash != ours
    monkeypatch.setitem(tools_for(["discard"])[0]["function"], "description", "Throw cards away.")
    assert Prompt(sources).hash != ours


def test_a_move_that_was_not_on_offer_is_no_example():
    body = honest_body()
    body["moves"].insert(1, body["moves"][1] | {"tool": "get_game_state", "args": {}})
    result = runner("export", *CHAT, save(body), "--rebuilt-prompts")
    assert "1 move: not among the actions on offer" in result.stderr
    assert "Wrote 5 lines" in result.stderr


def test_a_game_is_exported_in_the_other_mode_as_if_played_in_it():
    moves = [(move["tool"], move["args"] | {"notes": "plan"}) for move in honest_body()["moves"]]
    for mode, reply in (("tools", tool_reply), ("json", json_reply)):
        play(mode, [reply(tool, args, reasoning="why") for tool, args in moves], "--runs-dir", mode)
    for played, wanted in (("tools", "json"), ("json", "tools")):
        converted, native = (exported(*CHAT, "--runs-dir", runs, "--mode", wanted) for runs in (played, wanted))
        assert [asked(line, None) for line in converted] == [asked(line, None) for line in native]
        assert (set(marks(converted)), set(marks(native))) == ({"converted"}, {"exact"})
    assert runner("export", "--mode", "json").exit_code == 2
