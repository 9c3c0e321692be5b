import pytest

from runner.network import LONGEST_WAIT, retry_wait


@pytest.mark.parametrize("after", ["", "-5", "nan", "inf", "soon", "Thu, 01 Jan 99999 00:00:00 GMT"])
def test_a_wait_that_cannot_be_read_is_ignored(after):
    assert 4 <= retry_wait(2, {"retry-after": after}) <= 5


@pytest.mark.parametrize("after", ["Thu, 01 Jan 2026 00:00:42 GMT", "Thu Jan  1 00:00:42 2026"])
def test_a_date_is_read_by_the_clock_that_set_it(after):
    assert retry_wait(0, {"retry-after": after, "date": "Thu, 01 Jan 2026 00:00:00 GMT"}) == 42


def test_only_the_server_can_ask_for_more_than_the_longest_wait():
    assert (retry_wait(20, {}), retry_wait(0, {"retry-after": "3600"})) == (LONGEST_WAIT, 3600)
