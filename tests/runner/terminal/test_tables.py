import pytest
from rich.console import Console

from runner.data.leaderboard import RowRuns, rank
from runner.terminal.tables import leaderboard_tables
from shared_scoring.leaderboard.ranking import MAIN_TRACK, Cell, standings
from tests.games import honest_body, judge


def printed(model, row):
    cells = [
        Cell(track=MAIN_TRACK, model_id=model, effort="", seed=seed, total=score, runs=1)
        for seed, score in (("BENCH01", 10.0), ("BENCH02", 90.0))
    ]
    console = Console(width=80, color_system=None)
    with console.capture() as capture:
        console.print(*leaderboard_tables((standing, row) for standing in standings(cells)))
    return capture.get()


@pytest.mark.parametrize("model", ["openai/gpt-oss-120b", "long" * 30])
def test_a_leaderboard_in_80_columns_folds_only_a_long_name(model):
    [line] = [line for line in printed(model, RowRuns(left_out=12, incomplete=3)).splitlines() if "50.0" in line]
    rank, name, *figures = line.split()
    assert (rank, figures) == ("provisional", ["50.0", "0.0-100.0", "2", "0", "0", "unknown"])
    assert name.startswith(model[:19])


def test_runs_that_do_not_count_are_noted_under_the_table():
    note = "Not counted for [red]m, provisional: 3 unfinished, 12 left out"
    assert note in printed("[red]m", RowRuns(left_out=12, incomplete=3))
    assert "Not counted" not in printed("m", RowRuns())


def test_every_setup_of_a_model_is_a_row_and_is_named():
    bodies = [honest_body(model="m") for _ in range(2)]
    for body, prompt in zip(bodies, ("plain", "own"), strict=True):
        body["model"]["promptHash"] = prompt
    [table] = leaderboard_tables(rank(map(judge, bodies)))
    assert [str(cell) for cell in table.columns[1].cells] == ["m [1]", "m [2]"]
    notes = str(table.caption).splitlines()
    assert sorted(note[4:] for note in notes) == ["Setup: prompt own, tools", "Setup: prompt plain, tools"]
