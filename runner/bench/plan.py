"""Which games a bench has to play, and in what order."""

from collections.abc import Sequence
from typing import NamedTuple

from runner.bench.bench import Bench
from runner.bench.matrix import paused_slots
from runner.session.folder import GameKey


class Job(NamedTuple):
    """A game to be played."""

    bench: Bench
    slot: GameKey


class PlayerPlan(NamedTuple):
    """One player's games."""

    bench: Bench
    matrix: list[GameKey]
    others: list[GameKey]  # its model's paused games of a setup that is not playing

    def missing(self) -> list[GameKey]:
        return [slot for slot in self.matrix if not self.bench.folder.is_finished(slot.name)]


def lineups_of(benches: Sequence[Bench]) -> list[PlayerPlan]:
    """No game is in two of them, though two players may be one model."""
    lineups = [PlayerPlan(bench, _matrix(bench), []) for bench in benches]
    taken = {slot.name for lineup in lineups for slot in lineup.matrix}
    for bench, _, others in lineups:
        paused = paused_slots(bench.entrant, bench.folder, bench.track, bench.settings.seeds)
        others += [slot for slot in paused if slot.kept_as and slot.name not in taken]
        taken.update(slot.name for slot in others)
    return lineups


def in_turns(lineups: Sequence[PlayerPlan]) -> list[Job]:
    """Games that were begun come first. Then every player plays one cell before any plays the next."""
    cells = [
        (not bench.folder.is_begun(slot.name), place, Job(bench, slot))
        for bench, matrix, _ in lineups
        for place, slot in enumerate(matrix)
        if not bench.folder.is_finished(slot.name)
    ]
    paused = [Job(lineup.bench, slot) for lineup in lineups for slot in lineup.others]
    return paused + [fixture for *_, fixture in sorted(cells, key=lambda cell: cell[:2])]


def _matrix(bench: Bench) -> list[GameKey]:
    """Seed by seed within each repeat, so that a bench that is cut short still covers the most seeds."""
    settings = bench.settings
    matrix = [bench.slot(seed, repeat) for repeat in range(settings.runs_per_seed) for seed in settings.seeds]
    if bench.hosted:  # an open game would hold back later ones, even from beyond --games
        matrix += [slot for slot in bench.folder.unfinished_repeats(matrix[0]) if slot not in matrix]
    return matrix
