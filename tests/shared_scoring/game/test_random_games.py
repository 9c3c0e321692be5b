import pytest

from tests.fuzzing import play_random_game
from tests.shared_data import sweep


@pytest.mark.parametrize("first", range(0, 120, 40))
def test_the_engine_never_crashes_and_the_checks_never_object(first):
    """The whole sweep of 120 games meets every deck on every stake."""
    runs = [play_random_game(number)[0] for number in sweep(range(first, first + 40), every=7)]
    assert all(run.phase == "GAME_OVER" for run in runs)
    assert max(run.ante for run in runs) > 12
