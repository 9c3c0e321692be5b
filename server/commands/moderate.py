"""The commands that act on a run, an entry, a submitter or a model."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from server.commands.common import (
    data_dir_option,
    database_for_command,
    name,
    on_board,
    on_database,
    reason_option,
    safe,
    say,
)
from shared_scoring.leaderboard.names import ENTRY_ID, model_key
from shared_scoring.text.formatting import counted

if TYPE_CHECKING:
    from server.db.pool import Database

_run_argument = click.argument("run_id", metavar="RUN", type=name)


def _run_command(act: str, mark: Literal["hidden", "vouched"], value: bool, state: str, text: str) -> click.Command:
    @click.command(act, help=text)
    @click.argument("run_id", metavar="RUN|ENTRY" if mark == "hidden" else "RUN", type=name)
    @reason_option
    @data_dir_option
    def command(run_id: str, reason: str, data_dir: Path) -> None:
        from server.runs import moderation
        from server.snapshots import store

        async def work(database: "Database") -> None:
            if mark == "hidden" and ENTRY_ID.fullmatch(run_id):
                await (_hide_entry if value else _unhide_entry)(database, run_id, reason)
                return
            changed = await moderation.mark_run(database, run_id, mark, value, act, reason)
            say(f"Run {run_id} is now {state}." if changed else f"Nothing changed: run {run_id} is {state} already.")
            if act in ("unhide", "vouch") and (causes := await moderation.why_unseen(database, run_id)):
                say(f"It is still off the board: {'; '.join(causes)}.")
            if act == "hide" and (held := await store.holding(database, run_id)):
                names = ", ".join(snapshot.manifest.name for snapshot in held)
                say(f"It stays public in these snapshots unless it is purged: {names}.")

        on_board(data_dir, work)

    return command


async def _hide_entry(database: "Database", entry_id: str, reason: str) -> None:
    from server.entries import moderation
    from server.snapshots import store

    done = await moderation.hide(database, entry_id, reason)
    if not done.games:
        say(f"Nothing changed: entry {entry_id} is hidden already.")
        return
    say(f"Hid {counted(done.games, 'game')} of entry {entry_id}. Later ones will show, unless you block the submitter.")
    if held := {snapshot.manifest.name for run_id in done.runs for snapshot in await store.holding(database, run_id)}:
        say(f"They stay public in these snapshots unless they are purged: {', '.join(sorted(held))}.")


async def _unhide_entry(database: "Database", entry_id: str, reason: str) -> None:
    from server.entries import moderation

    done = await moderation.unhide(database, entry_id, reason)
    if done.games:
        say(f"Brought back {counted(done.games, 'game')} of entry {entry_id}.")
    else:
        say(f"Nothing changed: entry {entry_id} is not hidden.")
    if done.left_hidden:
        say(f"That leaves {counted(done.left_hidden, 'run')} hidden singly; see `server list hidden`.")


@click.command()
@click.argument("entry_id", metavar="ENTRY", type=name)
@reason_option
@data_dir_option
def lead(entry_id: str, reason: str, data_dir: Path) -> None:
    """Show a confirmed entry in its model's row, in place of the usual one."""
    from server.entries import moderation

    if on_board(data_dir, lambda database: moderation.lead(database, entry_id, reason)):
        say(f"Entry {entry_id} now leads its row, for as long as it is confirmed.")
    else:
        say(f"Nothing changed: entry {entry_id} is chosen to lead its row already.")


@click.command()
@click.argument("entry_id", metavar="ENTRY", type=name)
@reason_option
@data_dir_option
def unlead(entry_id: str, reason: str, data_dir: Path) -> None:
    """Undo `lead`, so that the row shows its usual entry."""
    from server.entries import moderation

    if on_board(data_dir, lambda database: moderation.unlead(database, entry_id, reason)):
        say(f"Entry {entry_id} is no longer chosen to lead its row.")
    else:
        say(f"Nothing changed: entry {entry_id} was not chosen to lead its row.")


def _submitter_command(act: str, mark: Literal["blocked", "trusted"], value: bool, text: str) -> click.Command:
    @click.command(act, help=f"{text}\n\nSUBMITTER is a pseudonym or a handle.")
    @click.argument("submitter", type=name)
    @reason_option
    @data_dir_option
    def command(submitter: str, reason: str, data_dir: Path) -> None:
        from server.runs.moderation import mark_submitter

        who, changed = on_board(
            data_dir, lambda database: mark_submitter(database, submitter, mark, value, act, reason)
        )
        state = mark if value else f"not {mark}"
        say(f"Submitter {who} is now {state}." if changed else f"Nothing changed: {who} is {state} already.")

    return command


@click.command()
@click.argument("alias", type=name)
@click.argument("model", type=name)
@reason_option
@data_dir_option
def merge(alias: str, model: str, reason: str, data_dir: Path) -> None:
    """Count the runs of the model id ALIAS, later ones too, as MODEL's."""
    from server.runs import moderation

    alias, model = model_key(alias), model_key(model)
    moved = on_board(data_dir, lambda database: moderation.merge(database, alias, model, reason))
    if moved is None:
        say(f"Nothing changed: {alias} is merged into {model} already.")
    else:
        say(f"Merged {alias} into {model}, moving {counted(moved, 'run')}.")


@click.command()
@click.argument("alias", type=name)
@reason_option
@data_dir_option
def unmerge(alias: str, reason: str, data_dir: Path) -> None:
    """Give a merged model id its runs back."""
    from server.runs import moderation

    alias = model_key(alias)
    moved = on_board(data_dir, lambda database: moderation.unmerge(database, alias, reason))
    if moved is None:
        say(f"Nothing changed: {alias} is not merged into another model.")
    else:
        say(f"Unmerged {alias}, moving {counted(moved, 'run')}.")


@click.command()
@_run_argument
@reason_option
@click.option("--yes", is_flag=True, help="Do not ask first.")
@data_dir_option
def purge(run_id: str, reason: str, yes: bool, data_dir: Path) -> None:
    """Delete a run for good, for privacy. The log keeps its id.

    RUN may also be the id of a hosted game that has not ended.
    """
    from server.runs import moderation

    with database_for_command(data_dir) as url:
        if unfinished := on_database(url, lambda database: moderation.describe_unfinished(database, run_id)):
            if not yes:
                click.confirm(safe(f"Delete {run_id} ({unfinished})? This cannot be undone."), abort=True)
            warnings = on_database(url, lambda database: moderation.purge_unfinished(database, run_id, reason))
            say(f"Purged the hosted game {run_id}, its moves and its live events.")
            _warn_of_remains(warnings)
            return
        described = on_database(url, lambda database: moderation.describe_run(database, run_id))
        if not yes:
            click.confirm(safe(f"Delete run {run_id} ({described})? This cannot be undone."), abort=True)
        gone = on_database(url, lambda database: moderation.purge(database, run_id, reason))
    say(f"Purged run {run_id} and its transcript.")
    say(f"Quarantined copies: {gone.quarantined}. Live events: {gone.events}. Repeats freed: {gone.freed}.")
    for snapshot in gone.snapshots:
        say(f"Snapshot {snapshot} now lists it as purged, and has a new SHA-256.")
    for duplicate in gone.hidden:
        say(f"Run {duplicate} was set aside as the same game, and is now hidden. It may need purging too.")
    _warn_of_remains(gone.warnings)


def _warn_of_remains(warnings: list[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}")
    say("Earlier backups still hold it.")


COMMANDS = (
    _run_command("hide", "hidden", True, "hidden", "Take a run, or an entry's games so far, off every page."),
    _run_command("unhide", "hidden", False, "not hidden", "Bring back a hidden run or entry."),
    _run_command("vouch", "vouched", True, "vouched for", "Count a run although it is flagged or not replayed."),
    _run_command("unvouch", "vouched", False, "not vouched for", "Take back a vouch."),
    _submitter_command("block", "blocked", True, "Take a submitter's games off every board and page."),
    _submitter_command("unblock", "blocked", False, "Bring back a blocked submitter and their games."),
    _submitter_command("trust", "trusted", True, "Put a submitter among the trusted."),
    _submitter_command("untrust", "trusted", False, "Take a submitter out of the trusted."),
    lead,
    unlead,
    merge,
    unmerge,
    purge,
)
