"""Rebuilds the turns of a transcript, and says which of them are surely just as the model was shown them."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from msgspec.structs import replace

from shared_scoring.referee.journal import JOURNAL_FORMAT, OTHER_SETUP, Began, Build, Decided, Moved
from shared_scoring.referee.record import GameRecord
from shared_scoring.referee.refused import refused_text
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.text.secrets import HIDDEN
from shared_scoring.transcript.schema import Move, Transcript, as_played
from shared_scoring.transcript.truncation import is_truncated

# What a board's redaction or our scrubber leaves in a text that it has changed. Honest text can look the same: a short
# secret becomes a bare ellipsis, and a URL loses its user name with no mark at all.
_REDACTED = re.compile(rf"{re.escape(HIDDEN)}|\N{{HORIZONTAL ELLIPSIS}}|:(?:\\{{0,3}}/){{2}}|~[\\/]")


def turns_of(transcript: Transcript) -> Iterator[tuple[Turn, Move]]:
    """Yield each move with the turn that it answered.

    The play loop's own record is filled again, so notes, errors and memory carry over exactly as they did.
    """
    record = GameRecord(
        Began(
            format=JOURNAL_FORMAT,
            game_id=transcript.run_record.game_id,
            ts=0,
            build=Build(transcript.eval_version, transcript.code_hash),
            model=transcript.model,
            config=replace(transcript.config, target_ante=transcript.target_ante),
            state=next(transcript.states()),
        )
    )
    afters = [later.state for later in transcript.moves[1:]]
    for move, after in zip_longest(transcript.moves, afters):
        yield replace(record.turn, state=as_played(move.state)), move
        decision = Decision(tool=move.tool, args=move.args, reasoning=move.reasoning, diagnostic=move.diagnostic)
        record.add(Decided(ts=0, elapsed_ms=0, decision=decision))
        record.add(Moved(elapsed_ms=0, illegal=move.illegal, state=after))


def had_other_setup(transcript: Transcript, move: Move) -> bool:
    """Say whether a move of a hosted game, which keeps the setup that it was dealt with, was made under another."""
    return transcript.config.game == "hosted" and OTHER_SETUP in (move.diagnostic or {})


def may_be_redacted(transcript: Transcript, index: int, turn: Turn) -> bool:
    """Say whether the notes, the refused move or the refusal in a move's turn look as if something was taken out."""
    texts = [turn.notes]
    if index and (before := transcript.moves[index - 1]).refused:
        if is_truncated(before):
            return True
        texts += [before.illegal or "", refused_text(before)]
    return any(map(_REDACTED.search, texts))
