import json
from pathlib import Path

import pytest

from runner.table import Table
from tests.table.positions import HAND, PACK, SHOP, START, reach, refusal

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
