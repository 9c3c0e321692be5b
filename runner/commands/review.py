"""`runner review`: prints each game's mistakes and why it was lost, and then what they add up to."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import click
import msgspec

from runner.data.export.sources import FoundRun, Listing, Problem, Selection, from_files, local_listings
from runner.session.transcript_files import expand_wildcards
from runner.terminal.review_lines import diagnosis_lines, review_lines
from runner.terminal.verdict_lines import file_line
from shared_scoring.leaderboard.ranking import EntryKey
from shared_scoring.leaderboard.setups import setup_of
from shared_scoring.review import NotReviewed, Review, review
from shared_scoring.review.diagnosis import ReviewedGame, diagnose, summary_of
from shared_scoring.review.results import CAVEAT
from shared_scoring.text.formatting import counted, model_label
from shared_scoring.transcript.codec import printable
from shared_scoring.verdict import Accepted
from shared_scoring.verify import verify


@dataclass
class _EntryReviews:
    """What is kept of an entry's games for its summary."""

    title: str = ""
    games: int = 0
    counting: dict[str, tuple[str, ReviewedGame]] = field(default_factory=dict)  # by run id, each with its place


@click.command("review")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a game, and no summary.")
@click.option("--explain", is_flag=True, help="List every play with its arithmetic, not only the mistakes.")
@click.option("--model", "models", metavar="MODEL", multiple=True, help="Only this model, by id or name. Repeatable.")
@click.pass_context
def command(ctx: click.Context, files: tuple[str, ...], as_json: bool, explain: bool, models: tuple[str, ...]) -> None:
    """Review games offline: each play beside the best from the same hand, and why a game was lost.

    A FILE is a transcript or a snapshot's zip. A review of many games ends with a summary of each entry.
    Exits with 1 if any file is unreadable, or holds a game that cannot be replayed.
    """
    paths, reviewed = expand_wildcards(files), []
    entries: defaultdict[EntryKey, _EntryReviews] = defaultdict(_EntryReviews)
    for found in from_files(paths, Selection(models=models), {} if as_json else local_listings(paths)):
        if isinstance(found, Problem):
            reviewed.append(False)
            click.echo(_json(found.place, found.status, error=found.cause) if as_json else printable(str(found)))
            continue
        result = review(found.transcript)
        reviewed.append(isinstance(result, Review))
        click.echo(_as_json(found.place, result) if as_json else _as_text(found, result, explain))
        if not as_json:
            _keep(entries, found, result)
    if not reviewed:
        raise click.ClickException(f"those files hold no game{' of that model' if models else ''}")
    if any(reviewed) and not as_json:
        for entry in entries.values() if len(reviewed) > 1 else ():
            click.echo(_summary(entry))
        click.echo(CAVEAT)
    ctx.exit(0 if all(reviewed) else 1)


def _keep(entries: defaultdict[EntryKey, _EntryReviews], found: FoundRun, result: Review | NotReviewed) -> None:
    """Add a game to its entry. As on the model's page, only those that count enter the summary, each once."""
    transcript, listing = found.transcript, found.listing
    if listing is None:
        if not isinstance(verdict := verify(transcript), Accepted):
            return
        listing = Listing.of(verdict)
    entry, row = entries[listing.entry], listing.entry.row
    about = [
        model_label(row.model_id, row.effort),
        setup_of(transcript.model, transcript.code_hash).label,
        row.track.text,
        row.other_seeds and "other seeds",
        listing.entry.submitter and f"by {listing.entry.submitter}",
    ]
    entry.title = entry.title or f"{transcript.model.name} [{'; '.join(part for part in about if part)}]"
    entry.games += 1
    if listing.counts and isinstance(result, Review):
        entry.counting.setdefault(listing.id, (found.place, summary_of(result)))


def _summary(entry: _EntryReviews) -> str:
    diagnosis, rest = diagnose([*reversed(entry.counting.values())]), entry.games - len(entry.counting)
    head = f"Summary of {entry.title}: {counted(diagnosis.games, 'counted game')}"
    head += f", leaving out {rest:,} not counted or not reviewed" if rest else ""
    return "\n" + "\n  ".join(map(printable, [head, *diagnosis_lines(diagnosis)]))


def _as_text(found: FoundRun, result: Review | NotReviewed, explain: bool) -> str:
    path = Path(found.place)
    if isinstance(result, NotReviewed):
        return file_line(path, "not reviewed", result.message)
    head, *lines = review_lines(found.transcript, result, explain=explain)
    return "\n  ".join([file_line(path, result.outcome, head), *lines])


def _as_json(place: str, result: Review | NotReviewed) -> bytes:
    return _json(place, "reviewed" if isinstance(result, Review) else "not_reviewed", **msgspec.to_builtins(result))


def _json(place: str, status: str, **fields: object) -> bytes:
    return msgspec.json.encode(
        {"file": click.format_filename(place), "status": status, "ok": status == "reviewed"} | fields
    )
