"""`runner withdraw`: withdraws the user's games from an entry, so that later ones begin afresh."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from time import time_ns

import click
import httpx
import msgspec

from runner.board.client import BoardClient, NotDelivered, explanation
from runner.board.entries import locate_entry
from runner.board.keys import NoKey, key_for
from runner.faults import BoardFault, RunnerFault
from runner.network import board_address
from runner.privacy import scrubber
from runner.session.folder import RunsFolder
from runner.session.journal import read_journal
from runner.session.transcript_files import UnreadableFile, read_transcript
from runner.settings import SubmitSettings, load_sources, submit_settings
from runner.settings import runs_dir as configured_runs_dir
from runner.terminal.options import plain_errors, runs_dir_option
from shared_scoring.protocol.withdrawal import MAX_REASON, Withdrawal, WithdrawBody
from shared_scoring.text.formatting import counted
from shared_scoring.verdict import Accepted
from shared_scoring.verify import verify


@click.command("withdraw")
@click.argument("entry")
@click.option("--reason", required=True, metavar="TEXT", help="Why, for the board's public log.")
@runs_dir_option
def command(entry: str, reason: str, runs_dir: Path | None) -> None:
    """Withdraw all your key's games so far from an entry. This cannot be undone.

    ENTRY is its page's address, or its id on the board at SUBMIT_URL. The games stay public but stop counting, and
    open ones end. Their files are set aside in the runs folder, so `runner bench` plays afresh.
    """
    with plain_errors():
        sources = load_sources()
        settings, folder = submit_settings(sources), RunsFolder(runs_dir or configured_runs_dir(sources))
        reason = scrubber(sources).text(" ".join(reason.encode(errors="replace").decode().split()))
        if not 0 < len(reason) <= MAX_REASON:
            expected = f"expected 1 to {MAX_REASON:,} characters, seen {len(reason):,}"
            raise click.BadParameter(expected, param_hint="--reason")
        done = _withdraw(*locate_entry(entry, settings), reason)
        if done.withdrawn:
            ended = f", {done.ended} of them open" if done.ended else ""
            click.echo(f"Withdrew {counted(done.withdrawn, 'game')}{ended}. Later games begin afresh.")
        else:
            click.echo("Nothing changed on the board: all your games in this entry are withdrawn already.")
        if moved := _set_aside(folder, done):
            click.echo(f"Moved {counted(len(moved), 'game')} to set-aside/{moved[0].name} in the runs folder.")
        elif done.withdrawn > done.ended:
            click.echo("None is in the runs folder. If another has them, repeat this with --runs-dir before you play.")


def _withdraw(settings: SubmitSettings, entry_id: str, reason: str) -> Withdrawal:
    address = board_address(settings.url)
    try:
        with closing(BoardClient(settings, key=key_for(settings.url))) as client:
            response = client.call("POST", f"/entries/{entry_id}/withdraw", msgspec.json.encode(WithdrawBody(reason)))
    except (NoKey, NotDelivered) as error:
        raise BoardFault(str(error)) from None
    if not response.is_success:
        is_unknown = response.status_code in (httpx.codes.NOT_FOUND, httpx.codes.METHOD_NOT_ALLOWED)
        hint = ". Check the entry, and that SUBMIT_URL is its board, of Anteproof 0.7.0 or later." if is_unknown else ""
        raise BoardFault(f"{address} withdrew nothing: {explanation(response)}{hint}")
    try:
        return msgspec.json.decode(response.content, type=Withdrawal)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise BoardFault(f"{address} did not answer as a board does; check SUBMIT_URL") from None


def _set_aside(folder: RunsFolder, done: Withdrawal) -> list[Path]:
    """Move the withdrawn games out of the way of a bench and the local leaderboard, and return where each went."""
    stamp, moved = time_ns() // 1_000_000, []
    for name in dict.fromkeys(_withdrawn_names(folder, done)):
        with folder.claim(name) as claimed:
            if claimed:
                moved.append(folder.set_aside(name, stamp))
                folder.drop_deal(name)
    return moved


def _withdrawn_names(folder: RunsFolder, done: Withdrawal) -> Iterator[str]:
    """Find the folder's withdrawn games. One that the board took for a duplicate is known only by its run hash."""
    ids, hashes = {game.game_id for game in done.games}, {game.run_hash for game in done.games}
    for path in folder.transcripts():
        with suppress(UnreadableFile):
            transcript = read_transcript(path).transcript
            if transcript.run_record.game_id in ids or (
                isinstance(verdict := verify(transcript), Accepted) and verdict.run_hash in hashes
            ):
                yield folder.name_of(path)
    for name, _ in folder.unfinished():
        with suppress(RunnerFault):
            if (record := read_journal(folder.journal(name))) and record.began.game_id in ids:
                yield name
