import pytest
from msgspec.structs import replace
from rich.console import Console

from runner.data.leaderboard import rank
from runner.terminal.tables import leaderboard_tables
from tests.games import honest_body, judge


def printed(model, left_out=0, incomplete=0):
    honest = judge(honest_body())
    run = replace(honest, model_id=model, tally=replace(honest.tally, cost_usd=None))
    changes = [{"seed": "BENCH01", "score": 10.0}, {"seed": "BENCH02", "score": 90.0}]
    changes += [{"held_back": True}] * left_out + [{"outcome": "error"}] * incomplete
    entries = rank(replace(run, run_hash=str(place), **change) for place, change in enumerate(changes))
    console = Console(width=80, color_system=None)
    with console.capture() as capture:
        console.print(*leaderboard_tables(entries))
    return capture.get()


@pytest.mark.parametrize("model", ["openai/gpt-oss-120b", "long" * 30])
def test_a_leaderboard_in_80_columns_folds_only_a_long_name(model):
    [line] = [line for line in printed(model, left_out=12, incomplete=3).splitlines() if "50.0" in line]
    rank, name, *figures = line.split()
    assert (rank, figures) == ("provisional", ["50.0", "0.0-100.0", "2", "2", "0", "unknown"])
    assert name.startswith(model[:19])


def test_runs_that_do_not_count_are_noted_under_the_table():
    note = "Not counted for [red]m, provisional: 3 unfinished, 12 left out"
    assert note in printed("[red]m", left_out=12, incomplete=3)
    assert "Not counted" not in printed("m")


def test_every_setup_of_a_model_is_a_row_and_is_named():
    bodies = [honest_body(model="m") for _ in range(2)]
    for body, prompt in zip(bodies, ("plain", "own"), strict=True):
        body["model"]["promptHash"] = prompt
    [table] = leaderboard_tables(rank(map(judge, bodies)))
    assert [str(cell) for cell in table.columns[1].cells] == ["m [1]", "m [2]"]
    notes = str(table.caption).splitlines()
    assert sorted(note[4:] for note in notes) == ["Setup: prompt own, tools", "Setup: prompt plain, tools"]
