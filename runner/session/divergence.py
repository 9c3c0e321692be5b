"""Replays a game in play on the engine: to warn that it will not rank, and to restart it under its own rules."""

from collections.abc import Callable

from msgspec.structs import replace

from shared_scoring.builds import FIRST_ENGINE, PINNED, Variant
from shared_scoring.referee.record import GameRecord
from shared_scoring.replay.search import Search
from shared_scoring.text.formatting import move_name
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.facts import Facts, facts_of
from shared_scoring.transcript.schema import Move
from shared_scoring.verdict import Difference

_FIRST_ENGINE_RELEASE = "0.5.0"


class LiveReplay:
    """The replay of a record that grows. Resuming can reorder its poker hands, so that needs a new one."""

    def __init__(self, record: GameRecord, first: Variant = PINNED) -> None:
        self._record, self.config = record, record.began.config
        self.moves: list[Move] = []
        self._states: list[Facts] = []
        self.search = Search(self, first)

    def follow(self) -> Difference | None:
        """Take in the moves that are new."""
        record, known = self._record, len(self.moves)
        if new := record.moves[known:]:
            self.moves += [replace(move, state=record.in_last_order(move.state)) for move in new]
            self._states[known:] = facts_of([*(move.state for move in new), record.state])
        return self.search.follow(self._states) if self.moves else None


class DivergenceMonitor:
    """Warns once, when a real game first differs from its replay."""

    def __init__(self, record: GameRecord, warn: Callable[[str], None]) -> None:
        self._replay = LiveReplay(record) if record.began.config.game == "real" else None
        self._warn = warn

    def check(self) -> None:
        """Compare the moves that are new with their replay."""
        if not self._replay:
            return
        try:
            if not (difference := self._replay.follow()):
                return
            warning = f"this game will not rank. It differs from its replay at {move_name(difference.move)}: "
            warning += difference.message
        except Exception as error:  # our own fault must not cost a game
            warning = f"this game goes on without being compared with its replay: {type(error).__name__}: {error}"
        self._replay = None
        self._warn(printable(warning))


def variant_to_resume(record: GameRecord | None) -> Variant | None:
    """Find the rules that a practice game's journal shows. Where it shows none, they are those of its release."""
    if not record or record.began.config.game != "practice":
        return None
    replay = LiveReplay(record, FIRST_ENGINE if record.began.build.eval_version == _FIRST_ENGINE_RELEASE else PINNED)
    replay.follow()
    return replay.search.best.variant
