"""`runner setup verify`: plays one free game on the real Balatro, to learn whether its games replay."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from runner.bench.bench import Bench, Job, Reporter
from runner.bench.player_config import find_player
from runner.faults import GameFault
from runner.games.opening import open_game
from runner.session.folder import RunsFolder
from runner.session.local import LocalSeat
from runner.settings import parse_seeds, play_settings
from runner.setup.parts import SetupOptions
from runner.terminal.tables import track_title
from runner.terminal.verdict_lines import difference_lines, rules_lines
from shared_scoring.referee.record import GameRecord
from shared_scoring.text.formatting import counted
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.schema import Move
from shared_scoring.verdict import Refusal, Track, Verdict
from shared_scoring.verify import verify

_BASELINE = "greedy"  # it shops and opens packs, where a locked profile shows


def verify_setup(options: SetupOptions, seed: str | None, say: Callable[[str], None]) -> bool:
    """Play a game, report its verdict and return whether it replayed. Raises a Fault if it could not be played."""
    verdict = _play(options, seed, say)
    if isinstance(verdict, Refusal):
        say(printable(f"The game does not replay, and a board would refuse it: {verdict.message}"))
        return False
    if verdict.difference:
        say("The game does not replay, so games played on this set-up may not rank.")
    else:
        say(f"The game replayed: the engine reproduced all {counted(verdict.tally.actions, 'move')}.")
    rules = rules_lines(verdict) or ["  It met none of the rules that differ between builds of Steamodded."]
    say("\n".join([*difference_lines(verdict.difference), *rules]))
    return not verdict.difference


def _play(options: SetupOptions, seed: str | None, say: Callable[[str], None]) -> Verdict:
    """Play a baseline's game until it ends or first differs from the engine, and judge it. Nothing is kept."""
    settings, player = play_settings(options.sources), find_player(options.sources, _BASELINE)
    seed = (settings.seeds if seed is None else parse_seeds(seed))[0]
    reporter = _AntePrinter(say)
    with open_game(options.spec()) as link, TemporaryDirectory() as scratch:
        if link.kind != "real":
            raise GameFault(
                "This is the practice table, which always replays. Give --game spawn, or attach to Balatro."
            )
        track = Track(link.kind, settings.deck, settings.stake, settings.target_ante)
        say(f"{_BASELINE} plays {seed}: {track_title(track)}. It costs nothing, and nothing is submitted.")
        bench = Bench(player=player, track=track, folder=RunsFolder(Path(scratch)), reporter=reporter)
        played = bench.play(bench.game_key(seed), LocalSeat(link), lambda: reporter.has_diverged)
    if played.ending.fault:
        raise played.ending.fault
    assert played.transcript
    return verify(played.transcript)


class _AntePrinter(Reporter):
    """Says when each ante is reached, and notes a warning, which means that the game differs from the engine."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say, self.has_diverged = say, False

    def moved(self, job: Job, record: GameRecord, move: Move) -> None:
        if record.state.ante != move.state.ante:
            self._say(f"  ante {record.state.ante}, after {counted(len(record.moves), 'move')}")

    def warning(self, job: Job, text: str) -> None:
        self.has_diverged = True
