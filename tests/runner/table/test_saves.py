import gzip
import json
from pathlib import Path

import pytest

from runner.table import Table
from tests.runner.table.positions import HAND, PACK, SHOP, START, reach, refusal

FILE = {"path": "run.json"}


def test_a_loaded_run_goes_on_as_the_saved_one_does(table):
    reach(table, SHOP)
    table.call("save", FILE)
    reach(table, PACK)
    refusal(table, "pack", {"card": 9})
    other = Table()
    assert table.call("save", FILE) == other.call("load", FILE) == {"success": True} | FILE
    for call in [("pack", {"card": 0}), ("reroll", {})]:
        assert other.call(*call) == table.call(*call)
    assert [path.name for path in Path().iterdir()] == ["run.json"]


def test_a_random_seed_is_saved(table):
    state = table.call("start", START | {"seed": None})
    table.call("save", FILE)
    table.call("load", FILE)
    assert table.call("gamestate") == state


@pytest.mark.parametrize("content", [b"", b"secret", b'{"format": "secret"}', b"\xff"])
@pytest.mark.parametrize("method", ["save", "load"])
def test_other_files_are_neither_replaced_nor_quoted(table, method, content):
    reach(table, HAND)
    Path("run.json").write_bytes(content)
    error = refusal(table, method, FILE)
    assert error.name == "INTERNAL_ERROR"
    assert error.message.endswith("'run.json': it is not a practice table's save")
    assert Path("run.json").read_bytes() == content


@pytest.mark.parametrize("path", ["", ".", "absent/run.json", "nul\0"])
@pytest.mark.parametrize("method", ["save", "load"])
def test_a_bad_path_is_named(table, method, path):
    reach(table, HAND)
    error = refusal(table, method, {"path": path})
    assert error.name == "INTERNAL_ERROR"
    assert repr(path) in error.message


@pytest.mark.parametrize("call", [["save", {"path": "other.json"}], ["cash_out", {}], ["play", {"cards": "all"}]])
def test_a_save_can_hold_only_legal_moves(table, call):
    reach(table, HAND)
    table.call("save", FILE)
    save = json.loads(Path("run.json").read_text())
    save["calls"].append(call)
    Path("run.json").write_text(json.dumps(save))
    assert refusal(table, "load", FILE).name == "INTERNAL_ERROR"
    assert not Path("other.json").exists()


def test_a_save_keeps_its_rules_and_engine(table):
    table.call("start", START | {"rules": {"marble": "before_shuffle"}, "engine": 1})
    table.call("save", FILE)
    rules = {"shop_card": "front", "spectral": "suit_first", "marble": "before_shuffle"}
    assert json.loads(Path("run.json").read_text())["start"] == START | {"rules": rules, "engine": 1}


@pytest.mark.parametrize(("format_", "grim", "slots"), [(1, "suit_first", 6), (2, "rank_first", 7)])
def test_a_save_of_the_first_format_is_played_by_the_first_engine(table, format_, grim, slots):
    calls = [("select", {}), ("add", {"key": "j_joker", "edition": "NEGATIVE"})]
    for key in ("c_ankh", "c_grim", "c_grim"):
        calls += [("add", {"key": key}), ("use", {"consumable": 0})]
    start = START | ({"rules": {"spectral": grim}} if format_ == 2 else {})
    save = {"format": f"anteproof-practice-save-{format_}", "start": start, "calls": calls}
    Path("run.json").write_text(json.dumps(save))
    for method in ("load", "save", "load"):
        table.call(method, FILE)
    other = Table()
    other.call("start", START | {"rules": {"spectral": grim}, "engine": format_})
    assert table.call("gamestate") == [other.call(*call) for call in calls][-1]
    assert table.call("gamestate")["jokers"]["limit"] == slots


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"rules": {"marbel": "after_shuffle"}}, "marbel"),
        ({"rules": {"marble": "never"}}, "never"),
        ({"rules": "front"}, "`shop_card` is front or suit_and_rank"),
        ({"engine": 0}, "engine version 0"),
        ({"engine": 99}, "engine version 99"),
    ],
)
def test_unknown_rules_and_engines_are_named(table, wrong, named):
    error = refusal(table, "start", START | wrong)
    assert (error.name, named in error.message) == ("BAD_REQUEST", True)


def test_a_save_that_the_first_release_wrote_loads_whole(table):
    """Of a long game with Magic Trick, beside the state that release 0.5.0's table gave for it."""
    save = Path(__file__).with_name("first_release.save")
    state = json.loads(gzip.decompress(save.with_suffix(".state.json.gz").read_bytes()))
    table.call("load", {"path": str(save)})
    assert table.call("gamestate") == state
