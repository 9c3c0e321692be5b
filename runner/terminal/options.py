"""What several commands share: their options, the reading of settings, and how failures are shown."""

import math
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from runner.faults import Fault
from runner.games.spec import GameMode
from runner.settings import (
    SettingsError,
    Sources,
    load_sources,
)
from runner.settings.unknown_keys import unknown_keys
from shared_scoring.system.releases import ReleaseError
from shared_scoring.transcript.codec import printable

Command = TypeVar("Command", bound=Callable[..., Any])

INTERRUPTED = 130
RESUMABLE = "Every move is in its journal: run the same command to go on."


class Positive(click.FloatRange):
    """A finite number above zero. `nan` would pass any range, and then never reach a limit."""

    def __init__(self, most: float | None = None) -> None:
        super().__init__(0, most, min_open=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number: float = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


runs_dir_option = click.option(
    "--runs-dir", type=click.Path(file_okay=False, path_type=Path), help="Where journals and transcripts are kept."
)
game_option = click.option(
    "--game",
    type=click.Choice(get_args(GameMode)),
    help="Launch the game, use a running one, practise, or have the board deal.",
)
game_port_option = click.option(
    "--game-port", type=click.IntRange(1, 65535), help="balatrobot's port. Each further job takes the next."
)
_OPTIONS = (
    game_option,
    game_port_option,
    click.option("--seeds", help="Comma-separated seeds."),
    click.option("--runs-per-seed", type=click.IntRange(1), help="Games on each seed."),
    runs_dir_option,
    click.option("--submit", is_flag=True, help="Send practice games, baselines and agents to the board too."),
    click.option("--no-submit", is_flag=True, help="Send nothing to a board on another machine."),
    click.option("--max-cost", type=Positive(), help="Pause once this many dollars are spent."),
    click.option("--keep-going", is_flag=True, help="Deal hosted games even to a player that makes no legal move."),
    click.option(
        "--prompt-dir", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Your own prompts."
    ),
)


def play_options(command: Command) -> Command:
    """Add the options of `PlayOptions` to a command."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True, kw_only=True)
class PlayOptions:
    """The command line's options for playing games. Each wins over the settings."""

    game: GameMode | None
    game_port: int | None
    seeds: str | None
    runs_per_seed: int | None
    runs_dir: Path | None
    no_submit: bool
    max_cost: float | None
    prompt_dir: Path | None
    submit: bool = False
    keep_going: bool = False
    # The rest are a bench's. The first three say how many hosted games it plays.
    games: int | None = None
    precision: float | None = None  # points to either side of the mean
    until_clear: float | None = None  # the gap, in points
    budget: float | None = None  # dollars, across commands
    all_presets: bool = False


def load_and_warn() -> Sources:
    """Load the settings' sources, and print a warning for each unknown key."""
    sources = load_sources()
    for warning in unknown_keys(sources):
        click.echo(printable(f"Warning: {warning}"), err=True)
    return sources


@contextmanager
def plain_errors(advice: str = "It is safe to run the same command again.") -> Iterator[None]:
    """Show a fault as one line, and an interruption with `advice`.

    SIGTERM or a closed terminal unwinds as Ctrl-C does, so that games and viewers are stopped.
    """
    endings = [signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as `nohup` leaves it
        endings.append(signal.SIGHUP)
    previous = {ending: signal.signal(ending, signal.default_int_handler) for ending in endings}
    try:
        yield
    except (Fault, SettingsError, ReleaseError) as error:
        raise click.ClickException(str(error)) from None
    except KeyboardInterrupt:
        with suppress(OSError):  # the terminal may be gone
            click.echo(f"\nInterrupted. {advice}", err=True)
        raise click.exceptions.Exit(INTERRUPTED) from None
    finally:
        for ending, handler in previous.items():
            signal.signal(ending, handler)


def confirm_at_terminal(question: str) -> None:
    """Let a user at a terminal stop the command. A scheduled one goes on unasked."""
    if sys.stdin.isatty() and sys.stdout.isatty():
        click.confirm(question, abort=True)
