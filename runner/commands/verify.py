"""`runner verify`: checks, replays and scores transcripts offline."""

from collections import Counter
from pathlib import Path

import click
import msgspec

from runner.session.transcript_files import UnreadableFile, expand_wildcards, read_transcript
from runner.terminal.verdict_lines import (
    difference_lines,
    explanation,
    figures,
    file_line,
    flag_line,
    refusal_detail,
    rules_lines,
    served_lines,
    totals,
)
from shared_scoring.checks.explanation import explain as explain_refusal
from shared_scoring.protocol.replies import refusal_reply
from shared_scoring.system.code_hash import load_releases
from shared_scoring.system.releases import ReleaseError
from shared_scoring.verdict import Accepted, Refusal, Verdict
from shared_scoring.verify import verify

_Result = Verdict | UnreadableFile


@click.command("verify")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--explain", is_flag=True, help="Show where the replay differs, and how the engine scores that hand.")
@click.pass_context
def command(ctx: click.Context, files: tuple[str, ...], as_json: bool, explain: bool) -> None:
    """Give the board's verdict on transcripts (plain, gzip, zstd or xz), offline.

    Exits with 1 if any is refused or unreadable.
    """
    try:
        releases = load_releases()
    except ReleaseError as error:
        raise click.ClickException(str(error)) from None
    statuses: Counter[str] = Counter()
    for path in expand_wildcards(files):
        result: _Result
        lines: list[str] = []
        try:
            transcript = read_transcript(path).transcript
            result = verify(transcript, releases)
            lines += explanation(transcript, result) if explain else ()
        except UnreadableFile as error:
            result = error
        statuses[_status(result)] += 1
        click.echo(_as_json(path, result, lines) if as_json else "\n    ".join([_as_text(path, result), *lines]))
    if statuses.total() > 1 and not as_json:
        click.echo(totals(statuses))
    ctx.exit(0 if set(statuses) == {"accepted"} else 1)


def _status(result: _Result) -> str:
    return {Accepted: "accepted", Refusal: "refused", UnreadableFile: "unreadable"}[type(result)]


def _as_text(path: Path, result: _Result) -> str:
    if isinstance(result, Accepted):
        flags = (flag_line(flag.code, flag.move, flag.message) for flag in result.flags)
        return "\n".join(
            [
                file_line(path, _status(result), figures(result)),
                *flags,
                *rules_lines(result),
                *served_lines([result.tally]),
                *difference_lines(result.difference),
            ]
        )
    return file_line(path, _status(result), _in_words(result) if isinstance(result, Refusal) else str(result))


def _in_words(refusal: Refusal) -> str:
    words = explain_refusal(refusal)  # whose `problem` ends with the cause
    worded = Refusal(refusal.code, refusal.move, words.subject, words.expected, words.seen)
    return refusal_detail(refusal.code, f"{worded.message}. {words.problem}")


def _as_json(path: Path, result: _Result, lines: list[str]) -> bytes:
    if isinstance(result, UnreadableFile):
        fields = {"error": str(result)}
    else:
        fields = msgspec.to_builtins(refusal_reply(result) if isinstance(result, Refusal) else result)
    head = {"file": click.format_filename(path), "status": _status(result), "ok": isinstance(result, Accepted)}
    return msgspec.json.encode(head | fields | ({"explanation": lines} if lines else {}))
