"""Playing many slots at once, each job with a game of its own."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from queue import Empty, SimpleQueue

from runner.bench.bench import Bench
from runner.faults import Fault, GameFault
from runner.games.link import GameLink
from runner.runs.folder import Slot
from runner.runs.recorded_game import Played, failure

_GAME_FAULTS_IN_A_ROW = 2  # then the job's game is taken to be gone
_POLL_SECONDS = 0.2  # Windows delivers Ctrl-C only between waits
_PARTING_SECONDS = 1.0

Seats = Callable[[int], AbstractContextManager[GameLink]]


def play_slots(
    bench: Bench, slots: Iterable[Slot], seat: Seats, jobs: int, *, limit: int | None = None
) -> Iterator[Played]:
    """Each game as it ends, `limit` at most. It passes over slots that are finished or in another runner's hands.

    No game is begun after the provider or the runner has failed, or the budget is spent.
    """
    crew = _Crew(bench, iter(slots), seat, limit)
    # Daemons, so that Ctrl-C need not wait for a slow provider. Their journals are whole at every moment.
    threads = [threading.Thread(target=crew.work, args=(job,), daemon=True) for job in range(jobs)]
    for thread in threads:
        thread.start()
    try:
        working = jobs
        while working:
            try:
                result = crew.results.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if isinstance(result, BaseException):
                raise result
            if result is None:
                working -= 1
            else:
                yield result
    finally:
        crew.interrupted.set()
        for thread in threads:
            thread.join(_PARTING_SECONDS / jobs)


class _Crew:
    def __init__(self, bench: Bench, slots: Iterator[Slot], seat: Seats, limit: int | None) -> None:
        self._bench, self._slots, self._seat, self._limit = bench, slots, seat, limit
        self._lock, self._halted = threading.Lock(), False
        self.interrupted = threading.Event()
        self.results: SimpleQueue[Played | BaseException | None] = SimpleQueue()  # None: a job has ended

    def work(self, job: int) -> None:
        try:
            game_faults = games = 0
            while game_faults < _GAME_FAULTS_IN_A_ROW and games != self._limit and (slot := self._next()):
                if played := self._play(job, slot):
                    fault, games = played.ending.fault, games + 1
                    game_faults = game_faults + 1 if isinstance(fault, GameFault) else 0
                    self._halted |= bool(fault) and not game_faults
                    self.results.put(played)
            self.results.put(None)
        except BaseException as error:
            self.results.put(error)

    def _next(self) -> Slot | None:
        with self._lock:
            stopped = self._halted or self.interrupted.is_set() or self._bench.budget.reason_to_stop()
            return None if stopped else next(self._slots, None)

    def _play(self, job: int, slot: Slot) -> Played | None:
        folder, played = self._bench.folder, None
        try:
            with folder.claim(slot.name) as claimed:
                if not claimed or folder.is_finished(slot.name):
                    return None
                with self._seat(job) as link:
                    played = self._bench.play(slot, link, self.interrupted.is_set)
                    if isinstance(played.ending.fault, GameFault):
                        raise played.ending.fault  # so that the seat's game is started afresh
        except Fault as fault:
            return played or Played(slot, failure(fault, self._bench.entrant.scrubber.text))
        return played
