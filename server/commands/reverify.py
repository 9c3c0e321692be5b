"""`server reverify`: judge stored runs again."""

from pathlib import Path

import click

from server.commands import common
from server.commands.common import data_dir_option
from shared_scoring.text.formatting import counted


@click.command()
@click.option("--dry-run", is_flag=True, help="Report what would change, and write nothing.")
@click.option("--all", "everything", is_flag=True, help="Also the runs that this verifier has judged already.")
@click.option("--jobs", type=click.IntRange(1, 60), help="Transcripts judged at once.  [default: one a core, up to 8]")
@click.option(
    "--reason",
    type=common.reason,
    metavar="TEXT",
    default="Judged again by the current verifier.",
    help="Why, for the public log.",
)
@data_dir_option
def reverify(dry_run: bool, everything: bool, jobs: int | None, reason: str, data_dir: Path) -> None:
    """Judge stored transcripts again, deleting nothing.

    It takes the runs of an older verifier and those set aside. If it is interrupted, run it again to resume.

    Ids and maintainers' marks are kept. A run that is now refused, or now duplicates one of its submitter's, is set
    aside: it leaves the board until a later pass accepts it. Hosted games are never set aside.
    """
    from server.process_pool import default_pool_size
    from server.runs.reverify.sweep import reverify

    count = jobs or default_pool_size(1)
    failed = common.on_board(
        data_dir,
        lambda database: reverify(
            database, common.say, everything=everything, dry_run=dry_run, jobs=count, reason=reason
        ),
    )
    if failed:
        raise click.ClickException(f"{counted(failed, 'run')} could not be judged")
