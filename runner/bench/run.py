"""Plays a planner's jobs on several workers at once, each with a game of its own."""

import threading
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue

from runner.bench.bench import Bench, Job
from runner.bench.guards import NotDealt
from runner.bench.plan import Planner
from runner.faults import Fault, GameFault
from runner.session.seat import GameResult, Seats, failure
from shared_scoring.protocol.hosted import MAX_OPEN_GAMES

_GAME_FAULTS_IN_A_ROW = 2  # then the worker's game is taken to be gone
_POLL_SECONDS = 0.2  # Windows delivers Ctrl-C only between waits
_PARTING_SECONDS = 1.0


def run_jobs(planner: Planner, seats: Seats, workers: int = 1) -> Iterator[tuple[Job, GameResult]]:
    """Play the planner's jobs, and yield each as its game ends or pauses.

    A game that is finished, or in another runner's hands, is passed over. A player begins no game after its provider,
    the board or the runner has failed it, or its budget is spent.
    """
    scheduler = _Scheduler(planner, spare_deals=MAX_OPEN_GAMES - workers)
    results: SimpleQueue[tuple[Job, GameResult] | BaseException | None] = SimpleQueue()  # None: a worker has ended

    def work(worker: int) -> None:
        try:
            game_faults, has_room = 0, True
            while has_room and game_faults < _GAME_FAULTS_IN_A_ROW and (job := scheduler.take()):
                if result := _play(job, seats, worker, scheduler.is_stopped):
                    is_broken = isinstance(result.ending.fault, GameFault) and job.key.track.game != "hosted"
                    game_faults = game_faults + 1 if is_broken else 0
                    results.put((job, result))
                has_room = scheduler.give_back(job, result)
            results.put(None)
        except BaseException as error:
            results.put(error)

    # They are daemons, so that Ctrl-C need not wait for a slow provider. Their journals are whole at every moment.
    threads = [threading.Thread(target=work, args=(worker,), daemon=True) for worker in range(workers)]
    for thread in threads:
        thread.start()
    try:
        working = workers
        while working:
            try:
                item = results.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if isinstance(item, BaseException):
                raise item
            if item is None:
                working -= 1
            else:
                yield item
    finally:
        scheduler.stop()
        for thread in threads:
            thread.join(_PARTING_SECONDS / workers)


class _Scheduler:
    """Shares a planner between workers, and keeps track of who may still play."""

    def __init__(self, planner: Planner, spare_deals: int) -> None:
        self._planner, self._spare_deals = planner, spare_deals
        self._changed = threading.Condition()
        self._failed: set[str] = set()  # players' keys
        self._in_play = 0
        self._stopped = False

    def take(self) -> Job | None:
        """Return the next job, or None once there will be no more. The next may depend on a game that is in play."""
        with self._changed:
            while not self._stopped:
                if job := self._planner.next_job(self._can_play):
                    self._in_play += 1
                    return job
                if not self._in_play:
                    break
                self._changed.wait()
            return None

    def give_back(self, job: Job, result: GameResult | None) -> bool:
        """Record a job's result, and return whether its worker may take another.

        A paused hosted game stays open, so its worker gives way where the key has no room for one more.
        """
        with self._changed:
            self._in_play -= 1
            self._planner.record(job, result)
            self._changed.notify_all()
            if not result or result.ending.finished:
                return True
            if result.ending.fault and not isinstance(result.ending.fault, GameFault):
                self._failed.add(job.bench.player.key)
            if not result.url:
                return True
            self._spare_deals -= 1
            return self._spare_deals >= 0

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def is_stopped(self) -> bool:
        return self._stopped

    def _can_play(self, bench: Bench) -> bool:
        return bench.player.key not in self._failed and not (bench.guard.is_stopped or bench.budget.reason_to_stop())


def _play(job: Job, seats: Seats, worker: int, interrupted: Callable[[], bool]) -> GameResult | None:
    """Claim a job's game and play it at the worker's seat. Return None if it is not ours to play."""
    (bench, key), result = job, None
    try:
        with bench.folder.claim(key.name) as claimed:
            if not claimed or bench.folder.is_finished(key.name):
                return None
            if key.kept_as and not bench.folder.journal(key.name).exists():  # Another setup's game is never begun.
                return None
            with seats(worker) as seat:
                result = bench.play(key, seat, interrupted)
                if isinstance(result.ending.fault, GameFault):
                    raise result.ending.fault  # so that the seat's game is started afresh
    except NotDealt:
        return None
    except Fault as fault:
        return result or GameResult(key, failure(fault, bench.player.scrubber.text))
    return result
