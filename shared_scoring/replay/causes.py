"""The likely cause of a difference. A cause is named only on evidence."""

from collections.abc import Sequence

from msgspec.structs import replace

from shared_scoring.catalog.tags import TAGS
from shared_scoring.facts import Facts
from shared_scoring.transcript import Move
from shared_scoring.verdict import Difference


def with_cause(moves: Sequence[Move], states: Sequence[Facts], difference: Difference) -> Difference:
    """Nothing past the state that differed is read, so a game in play can be explained too."""
    if difference.field == "move" and difference.move and moves[difference.move].tool == "select_blind":
        skipped = states[difference.move - 1].blind
        if moves[difference.move - 1].tool == "skip_blind" and skipped and (tag := TAGS.get(skipped.tag or "")):
            return replace(difference, cause="tag_pack_unopened" if tag.pack else None)
    return difference
