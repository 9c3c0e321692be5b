"""Formats verdicts as text, worded alike whether they come from a board or from `runner verify`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from runner.board.client import Receipt
from runner.terminal.review_lines import arithmetic_lines
from shared_scoring.catalog.items import name_of
from shared_scoring.replay.search import played_hand
from shared_scoring.text.formatting import cost, counted, figure, in_full, move_name, product
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.provider_info import MOST_NAMES, distinct_names, token_total
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verdict import Accepted, Difference, Refusal, Tally, Verdict
from shared_scoring.version import ENGINE_VERSION


def file_line(path: Path, status: str, detail: str) -> str:
    """Format one file's result as `path: status: detail`."""
    return printable(f"{path}: {status}: {detail}")


def figures(run: Accepted | Receipt) -> str:
    """List whichever of a run's scores and labels are known."""
    parts = [
        None if run.score is None else f"score {figure(run.score)}",
        None if run.evalatro_score is None else f"evalatroScore {figure(run.evalatro_score)}",
        run.outcome,
        run.evidence,
        None if run.official is None else "official" if run.official else "community",
    ]
    return ", ".join(part for part in parts if part)


def sent_as(receipt: Receipt) -> str:
    """Say by which name the board's maintainers know this user, if the board gave one."""
    return printable(f"as submitter {receipt.submitter[:60]}") if isinstance(receipt.submitter, str) else ""


def flag_line(code: str, move: int | None, message: str) -> str:
    """Format one flag, with its move and message if it has them."""
    return printable(f"  flag {code}{'' if move is None else f' at {move_name(move)}'}{message and f': {message}'}")


def flag_lines(receipt: Receipt) -> list[str]:
    """Format a receipt's flags, or the notice that its run was removed.

    Our board explains its flags, and Evalatro's only names them. Odd ones must not void a receipt.
    """
    if isinstance(receipt.log, str):
        return [f"  The maintainers have taken this run off the board. Their log says why: {printable(receipt.log)}"]
    flags = receipt.flag_details or receipt.flags
    if not isinstance(flags, list):
        return []
    return [
        flag_line(str(flag.get("code")), flag.get("move"), str(flag.get("message", "")))
        if isinstance(flag, dict)
        else flag_line(str(flag), None, "")
        for flag in flags
    ]


def difference_lines(difference: Difference | None) -> list[str]:
    """Say where the replay differs, if it does."""
    return [printable(f"  differs at {move_name(difference.move)}: {difference.message}")] if difference else []


def receipt_lines(receipt: Receipt) -> list[str]:
    """Format a board's flags and difference. One that this release cannot read must not void a receipt."""
    try:
        difference = msgspec.convert(receipt.difference, Difference | None)
    except msgspec.ValidationError:
        return [*flag_lines(receipt), "  differs from the replay: the game's page says where"]
    return flag_lines(receipt) + difference_lines(difference)


def rules_lines(run: Accepted) -> list[str]:
    """Name the Steamodded rules and any older engine that the replay needed."""
    older = [f"engine version {run.engine}"] if run.engine != ENGINE_VERSION else []
    parts = ", ".join(filter(None, [str(run.rules), *older]))
    return [f"  rules: {parts}"] if parts else []


def served_lines(tallies: Sequence[Tally]) -> list[str]:
    """Sum up what providers said of these games. A count of tokens is left out unless every game has it."""
    named = {
        "served model": [name for tally in tallies for name in tally.served_models],
        "provider": [name for tally in tallies for name in tally.served_providers],
        "fingerprint": [name for tally in tallies for name in tally.served_fingerprints],
    }
    counts = {
        "cached tokens": token_total(tally.tokens_cached for tally in tallies),
        "reasoning tokens": token_total(tally.tokens_reasoning for tally in tallies),
    }
    parts = [f"{noun}: {_some(names)}" for noun, names in named.items() if names]
    parts += [f"{noun}: {count:,}" for noun, count in counts.items() if count is not None]
    return [f"  {'; '.join(parts)}"] if parts else []


def _some(names: list[str]) -> str:
    shown, more = distinct_names(names), len(set(names)) - MOST_NAMES
    return ", ".join(shown) + (f" and {more} more" if more > 0 else "")


def refusal_detail(code: str | None, message: str) -> str:
    """Return a refusal's message, with its code unless the message has it."""
    return f"{message} [{code}]" if code and code not in message else message


def totals(statuses: Counter[str]) -> str:
    """List how many files had each status."""
    return ", ".join(f"{count} {status}" for status, count in statuses.items())


def dollars(amount: float | None, *, partial: bool = False) -> str:
    """Format a cost. An unknown one is never shown as zero, and a `partial` one is a lower bound."""
    if amount is None or (partial and not amount):
        return "unknown"
    return f"{'at least ' if partial else ''}{cost(amount)}"


def explanation(transcript: Transcript, verdict: Verdict) -> Iterator[str]:
    """Describe, for `--explain`, the move that was refused or differed, and how the engine scores its hand."""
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
        total = f"{product(play.chips, play.mult, play.total)}, on top of {in_full(move.state.score.chips)}"
        yield from (f"  {line}" for line in arithmetic_lines(play.terms or (), total))
