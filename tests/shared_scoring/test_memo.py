from shared_scoring.transcript.memo import Memo


def test_work_is_done_once_for_a_key_that_is_kept_and_every_time_for_another():
    asked = []
    memo = Memo(lambda key: asked.append(key) or key.upper(), keeps=lambda key: len(key) < 3)
    assert [memo[key] for key in ("a", "long", "a", "long")] == ["A", "LONG", "A", "LONG"]
    assert asked == ["a", "long", "long"]


def test_it_stays_bounded():
    memo = Memo(str)
    assert all(memo[number] == str(number) for number in range(50_000))
    assert len(memo) <= 8192
