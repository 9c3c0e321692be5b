"""Workers, planners and reporters, with a baseline on the practice table."""

from contextlib import nullcontext
from dataclasses import replace
from threading import Barrier

import pytest

from runner.bench.bench import Bench, Job, Reporter
from runner.bench.plan import InOrder, OneGame
from runner.bench.player_config import find_player
from runner.bench.run import run_jobs
from runner.bench.watching import LiveReporter
from runner.faults import GameFault
from runner.games.practice import PracticeLink
from runner.session.folder import RunsFolder
from runner.session.local import LocalSeat
from runner.settings.sources import Sources
from shared_scoring.protocol.live_events import ResultEvent
from shared_scoring.verdict import Track


@pytest.fixture
def bench(tmp_path):
    player = find_player(Sources({}, {}, {}), "naive")
    return Bench(player=player, folder=RunsFolder(tmp_path), track=Track("practice", "RED", "WHITE", 1))


def seats(worker):
    return nullcontext(LocalSeat(PracticeLink()))


def jobs_on(bench, seeds):
    return [Job(bench, bench.game_key(seed)) for seed in seeds]


def test_a_planner_may_wait_for_a_result_and_then_has_every_worker_again(bench):
    first, *later = jobs_on(bench, "ABC")
    both_playing, ready = Barrier(len(later), timeout=30), [first]

    class Sequential:
        def next_job(self, can_play):
            return ready.pop() if ready else None

        def record(self, job, result):
            ready.extend(later if job is first else [])

    def meeting_seats(worker):
        if bench.folder.is_finished(first.key.name):
            both_playing.wait()
        return seats(worker)

    played = [job.key.seed for job, result in run_jobs(Sequential(), meeting_seats, 2) if result.ending.finished]
    assert (played[0], sorted(played[1:])) == ("A", ["B", "C"])


def test_one_game_passes_over_those_that_are_finished_or_in_other_hands(bench):
    assert [job.key.repeat for job, _ in run_jobs(OneGame(bench), seats)] == [0]
    with bench.folder.claim(bench.game_key(bench.settings.seeds[0], 1).name):
        assert [job.key.repeat for job, _ in run_jobs(OneGame(bench), seats)] == [2]


def test_a_worker_whose_game_is_gone_gives_up_after_two_jobs(bench):
    def no_seats(worker):
        raise GameFault("no game is listening")

    results = [result for _, result in run_jobs(InOrder(jobs_on(bench, "ABCDEF")), no_seats, 2)]
    assert [type(result.ending.fault) for result in results] == [GameFault] * 4


def test_a_workers_crash_reaches_the_command(bench):
    def broken_seats(worker):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        list(run_jobs(InOrder(jobs_on(bench, "A")), broken_seats, 2))


def test_a_paused_game_has_no_result_until_it_has_gone_on_to_its_end(bench):
    sent = []
    bench = replace(bench, reporter=LiveReporter(Reporter(), sent.append))
    key = bench.game_key("PAUSE")
    with bench.folder.claim(key.name):
        bench.play(key, LocalSeat(PracticeLink()), interrupted=lambda: len(sent) > 2)
        assert sent[-1].paused
        bench.play(key, LocalSeat(PracticeLink()))
    assert [event for event in sent if isinstance(event, ResultEvent)] == [sent[-1]]
