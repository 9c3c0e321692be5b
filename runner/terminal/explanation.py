"""What `runner verify --explain` adds to a verdict."""

from collections.abc import Iterator

import msgspec

from shared_scoring.catalog.names import name_of
from shared_scoring.replay.search import played_hand
from shared_scoring.text.formatting import counted, move_name
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verdict import Refusal, Verdict


def explanation(transcript: Transcript, verdict: Verdict) -> Iterator[str]:
    """The move that was refused or differed and, if it played a hand, how the engine scores that hand."""
    fault = verdict if isinstance(verdict, Refusal) else verdict.difference
    if fault is None:
        yield f"The engine reproduced every state of its {counted(len(transcript.moves), 'move')}."
        return
    if fault.move is None:
        return
    move = transcript.moves[fault.move]
    args = {name: value for name, value in move.args.items() if name != "notes"} if isinstance(move.args, dict) else {}
    request = printable(f"{move.tool} {msgspec.json.encode(args).decode()}")[:200]
    yield f"{move_name(fault.move).capitalize()}, in ante {move.state.ante}: {request}"
    if play := played_hand(transcript, fault.move):
        yield f"The engine's arithmetic for {', '.join(name_of(card.key) for card in play.cards)}:"
        for term in play.terms or ():
            yield f"  {name_of(term.source):<22}{term.change:<18}{term.chips:>10.10g} x {term.mult:.10g}"
        yield f"  = {play.total:.14g}, on top of {move.state.score.chips:.14g}"
