"""Playing many slots at once, each job with a game of its own."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from queue import Empty, SimpleQueue

from runner.bench.bench import Bench
from runner.bench.plan import Job
from runner.faults import Fault, GameFault
from runner.games.link import GameLink
from runner.session.folder import GameKey
from runner.session.hosted_seat import DealerClient
from runner.session.recorded_game import GameResult, failure
from shared_scoring.protocol.hosted import MAX_OPEN_GAMES

_GAME_FAULTS_IN_A_ROW = 2  # then the job's game is taken to be gone
_POLL_SECONDS = 0.2  # Windows delivers Ctrl-C only between waits
_PARTING_SECONDS = 1.0

Seats = Callable[[int], AbstractContextManager[GameLink | DealerClient]]


def play_slots(
    bench: Bench, slots: Iterable[GameKey], seat: Seats, jobs: int, *, limit: int | None = None
) -> Iterator[GameResult]:
    """One player's games."""
    return play_fixtures((Job(bench, slot) for slot in slots), [bench], seat, jobs, limit=limit)


def play_fixtures(
    fixtures: Iterable[Job], benches: Iterable[Bench], seat: Seats, jobs: int, *, limit: int | None = None
) -> Iterator[GameResult]:
    """Each game as it ends, `limit` at most. It passes over slots that are finished or in another runner's hands.

    A player begins no game after its provider, the board or the runner has failed it, or its budget is spent.
    """
    waiting, lock, interrupted = iter(fixtures), threading.Lock(), threading.Event()
    playing = {bench.entrant.key: bench for bench in benches}
    spare_deals = MAX_OPEN_GAMES - jobs
    results: SimpleQueue[GameResult | BaseException | None] = SimpleQueue()  # None: a job has ended

    def next_fixture() -> Job | None:
        with lock:
            able = {key for key, bench in playing.items() if not bench.budget.reason_to_stop()}
            if interrupted.is_set() or not able:
                return None
            return next((fixture for fixture in waiting if fixture.bench.entrant.key in able), None)

    def may_go_on(bench: Bench, played: GameResult) -> bool:
        """A paused hosted game stays open. Where the key has no room for another, its job gives way."""
        nonlocal spare_deals
        with lock:
            if played.ending.fault and not isinstance(played.ending.fault, GameFault):
                playing.pop(bench.entrant.key, None)
            if not bench.hosted or played.ending.finished or not played.url:
                return True
            spare_deals -= 1
            return spare_deals >= 0

    def work(job: int) -> None:
        try:
            game_faults = games = 0
            goes_on = True
            while goes_on and game_faults < _GAME_FAULTS_IN_A_ROW and games != limit and (fixture := next_fixture()):
                if played := _play(*fixture, seat, job, interrupted.is_set):
                    goes_on, games = may_go_on(fixture.bench, played), games + 1
                    game_faults = game_faults + 1 if isinstance(played.ending.fault, GameFault) else 0
                    results.put(played)
            results.put(None)
        except BaseException as error:
            results.put(error)

    # Daemons, so that Ctrl-C need not wait for a slow provider. Their journals are whole at every moment.
    threads = [threading.Thread(target=work, args=(job,), daemon=True) for job in range(jobs)]
    for thread in threads:
        thread.start()
    try:
        working = jobs
        while working:
            try:
                result = results.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if isinstance(result, BaseException):
                raise result
            if result is None:
                working -= 1
            else:
                yield result
    finally:
        interrupted.set()
        for thread in threads:
            thread.join(_PARTING_SECONDS / jobs)


def _play(bench: Bench, slot: GameKey, seat: Seats, job: int, interrupted: Callable[[], bool]) -> GameResult | None:
    played = None
    try:
        with bench.folder.claim(slot.name) as claimed:
            if not claimed or bench.folder.is_finished(slot.name):
                return None
            if slot.kept_as and not bench.folder.journal(slot.name).exists():  # another setup's game is never begun
                return None
            with seat(job) as link:
                played = bench.play(slot, link, interrupted)
                if isinstance(played.ending.fault, GameFault):
                    raise played.ending.fault  # so that the seat's game is started afresh
    except Fault as fault:
        return played or GameResult(slot, failure(fault, bench.entrant.scrubber.text))
    return played
