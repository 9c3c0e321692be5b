"""`runner review`: prints each game's mistakes and why it was lost."""

from pathlib import Path

import click
import msgspec

from runner.session.transcript_files import UnreadableFile, expand_wildcards, read_transcript
from runner.terminal.review_lines import review_lines
from runner.terminal.verdict_lines import file_line
from shared_scoring.review import NotReviewed, Review, review
from shared_scoring.review.results import CAVEAT
from shared_scoring.transcript.schema import Transcript


@click.command("review")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--explain", is_flag=True, help="List every play with its arithmetic, not only the mistakes.")
@click.pass_context
def command(ctx: click.Context, files: tuple[str, ...], as_json: bool, explain: bool) -> None:
    """Review games offline: each play beside the best from the same hand, and why a game was lost.

    Exits with 1 if any file is unreadable, or holds a game that cannot be replayed.
    """
    reviewed = []
    for path in expand_wildcards(files):
        try:
            transcript = read_transcript(path).transcript
        except UnreadableFile as error:
            reviewed.append(False)
            message = str(error)
            click.echo(_json(path, "unreadable", error=message) if as_json else file_line(path, "unreadable", message))
            continue
        result = review(transcript)
        reviewed.append(isinstance(result, Review))
        click.echo(_as_json(path, result) if as_json else _as_text(path, transcript, result, explain))
    if any(reviewed) and not as_json:
        click.echo(CAVEAT)
    ctx.exit(0 if all(reviewed) else 1)


def _as_text(path: Path, transcript: Transcript, result: Review | NotReviewed, explain: bool) -> str:
    if isinstance(result, NotReviewed):
        return file_line(path, "not reviewed", result.message)
    head, *lines = review_lines(transcript, result, explain=explain)
    return "\n  ".join([file_line(path, result.outcome, head), *lines])


def _as_json(path: Path, result: Review | NotReviewed) -> bytes:
    return _json(path, "reviewed" if isinstance(result, Review) else "not_reviewed", **msgspec.to_builtins(result))


def _json(path: Path, status: str, **fields: object) -> bytes:
    return msgspec.json.encode(
        {"file": click.format_filename(path), "status": status, "ok": status == "reviewed"} | fields
    )
