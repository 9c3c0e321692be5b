"""Puts a check's questions to the checker's model, several at once, with the player that plays games."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

from runner.bench.model_setup import ModelSetup
from runner.faults import ProviderFault, RunnerFault
from runner.players.llm import ModelPlayer
from runner.players.llm.parameters import refused_in
from runner.spot_check.allowance import Allowance
from runner.spot_check.journal import Answered, Place
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import Move
from shared_scoring.transcript.truncation import sanitize

_POLL_SECONDS = 0.2  # Windows delivers Ctrl-C only between waits
_SAMPLING = frozenset(("temperature", "top_p"))


class Question(NamedTuple):
    """A position of the entry, with all that is needed to ask it as it was asked in play."""

    place: Place
    turn: Turn
    move: Move  # as recorded
    refused: frozenset[str]  # the parameters that the entry's provider had refused by then


def ask_all(
    questions: Iterable[Question],
    setup: ModelSetup,
    allowance: Allowance,
    *,
    jobs: int,
    is_settled: Callable[[], bool],
    keep: Callable[[Question, Answered], None],
) -> None:
    """Ask each question once and `keep` its answer, until none is left or the check `is_settled`.

    The first goes alone, to show that the model answers and what that costs. After a fault or a spent allowance, the
    answers under way are still kept, and then a fault is raised.
    """
    waiting, under_way, room = deque(questions), 0, 1
    idle: defaultdict[frozenset[str], list[ModelPlayer]] = defaultdict(list)
    replies: SimpleQueue[tuple[Question, ModelPlayer, Decision | Exception]] = SimpleQueue()
    failure: Exception | None = None

    def ask(question: Question, player: ModelPlayer) -> None:
        try:
            replies.put((question, player, sanitize(player.decide(question.turn), setup.scrubber)))
        except Exception as error:
            replies.put((question, player, error))

    def may_ask() -> bool:
        is_stopped = failure or allowance.reason_to_stop() or is_settled()
        return not is_stopped and under_way < room and allowance.has_room_for(under_way + 1)

    with ExitStack() as players:
        while True:
            while waiting and may_ask():
                question = waiting.popleft()
                if idle[question.refused]:
                    player = idle[question.refused].pop()
                else:
                    players.callback((player := setup.make_player()).close)
                    player.leave_out(question.refused)
                # A daemon, so that Ctrl-C need not wait for a slow provider.
                threading.Thread(target=ask, args=(question, player), daemon=True).start()
                under_way += 1
            if not under_way:
                break
            with suppress(Empty):
                question, player, reply = replies.get(timeout=_POLL_SECONDS)
                under_way, room = under_way - 1, jobs
                if isinstance(reply, Exception):
                    allowance.budget.add((reply.cost_usd or 0) if isinstance(reply, ProviderFault) else 0)
                    failure = failure or reply
                    continue
                allowance.add(reply)
                if lost := refused_in(reply.diagnostic) & _SAMPLING:
                    names = " and ".join(sorted(lost))
                    failure = failure or RunnerFault(f"your provider refuses the entry's {names}; check it on another")
                    continue
                keep(question, Answered(question.place, reply))
                idle[question.refused].append(player)
    if failure:
        raise failure
    if waiting and not is_settled():
        raise RunnerFault(f"paused: {allowance.reason_to_stop()}")
