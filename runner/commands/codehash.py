"""`runner codehash`: prints the code hash, or the files that it covers."""

import click

from shared_scoring.system.code_hash import code_hash, covered_files


@click.command("codehash")
@click.option("--files", is_flag=True, help="List the files that the hash covers instead.")
def command(files: bool) -> None:
    """Print this build's code hash."""
    click.echo("\n".join(covered_files()) if files else code_hash())
