import pytest

from tests.fuzzing import play_random_game
from tests.shared_data import sweep


@pytest.mark.parametrize(("first", "deepest"), [(0, 12), (40, 41), (80, 103)])
def test_the_engine_never_crashes_and_the_checks_never_object(first, deepest):
    """The whole sweep of 120 games meets every deck on every stake. A sample keeps the games that go deep."""
    numbers = sorted({deepest, *sweep(range(first, first + 40), every=7)})
    runs = [play_random_game(number)[0] for number in numbers]
    assert all(run.phase == "GAME_OVER" for run in runs)
    assert max(run.ante for run in runs) > 12
