"""Jokers that repeat what another does."""

from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position


class _Copier(Joker):
    def target(self, run: Position) -> Joker | None:
        raise NotImplementedError

    def copied(self, run: Position) -> Joker | None:
        """The end of the chain of copiers, unless the chain loops or meets a debuffed joker."""
        joker: Joker | None = self
        for _ in run.jokers:
            if not isinstance(joker, _Copier) or joker.debuffed:
                break
            joker = joker.target(run)
        return None if not joker or joker.debuffed or isinstance(joker, _Copier) else joker

    def source(self, run: Position, hook: str) -> Joker | None:
        joker = self.copied(run)
        return joker if joker and hook in joker.copied_hooks else None

    def describe(self, run: Position) -> str:
        joker = self.copied(run) if self in run.jokers else None
        return f"{self.text} (now: {joker.kind.name if joker and joker.kind.copyable else 'nothing'})"


class Blueprint(_Copier, key="j_blueprint"):
    text = "Repeats the effect of the joker on its right, if that can be copied"

    def target(self, run: Position) -> Joker | None:
        place = run.jokers.index(self) + 1
        return run.jokers[place] if place < len(run.jokers) else None


class Brainstorm(_Copier, key="j_brainstorm"):
    text = "Repeats the effect of your leftmost joker, if that can be copied"

    def target(self, run: Position) -> Joker | None:
        return run.jokers[0]
