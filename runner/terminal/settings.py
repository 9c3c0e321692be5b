"""Reading the settings for a command, aloud."""

import click

from runner.settings import Sources, load_sources
from runner.settings.unknown_keys import unknown_keys
from shared_scoring.transcript.codec import printable


def load_and_warn() -> Sources:
    sources = load_sources()
    for warning in unknown_keys(sources):
        click.echo(printable(f"Warning: {warning}"), err=True)
    return sources
