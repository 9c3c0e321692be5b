"""The runner's own cost per move: all that it does but wait for the model and the game.

    python benchmarks/moves.py

`greedy` plays eight games, and then each is played again from its moves, with the game's states recorded and the
player reduced to rendering the prompt. What is timed is the prompt, the guard, the scrubber, the journal (synced to
disk), the live events and the transcript.
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from runner.bench.bench import Bench, Reporter
from runner.bench.player_config import find_player
from runner.bench.watching import LiveReporter
from runner.games.link import GameLink
from runner.games.opening import open_game
from runner.games.spec import GameSpec
from runner.players.llm import render
from runner.session.folder import RunsFolder
from runner.session.local import LocalSeat
from runner.settings import Sources
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verdict import Track

REASONING = "The flush is the best hand here, and the discards are better kept for the boss. " * 25


class Recorder(GameLink):
    kind = "practice"

    def __init__(self, link: Any) -> None:
        self.link, self.states = link, []

    def start(self, *game: str) -> Any:
        self.states.append(self.link.start(*game))
        return self.states[-1]

    def act(self, act: Any) -> Any:
        self.states.append(self.link.act(act))
        return self.states[-1]

    def state(self) -> Any:
        return self.states[-1]


class Playback(GameLink):
    """Stands in for both the game and the model."""

    kind = "practice"

    def __init__(self, states: list[Any], transcript: Transcript) -> None:
        self.states, self.moves, self.model = iter(states), iter(transcript.moves), transcript.model

    def start(self, *game: object) -> Any:
        return next(self.states)

    act = state = start

    def decide(self, turn: Turn) -> Decision:
        render(turn, "tools", None)
        move = next(self.moves)
        return Decision(tool=move.tool, args=move.args, reasoning=REASONING, cost_usd=0.01)

    def close(self) -> None:
        pass


def main() -> None:
    player, moves, seconds = find_player(Sources({}, {}, {}), "greedy"), 0, 0.0
    with tempfile.TemporaryDirectory() as folder, open_game(GameSpec(mode="practice")) as link:
        track = Track("practice", "RED", "WHITE", 12)
        reporter = LiveReporter(Reporter(), msgspec.json.encode)
        bench = Bench(player=player, folder=RunsFolder(Path(folder)), track=track, reporter=reporter)
        model = msgspec.structs.replace(player.model, model_id="playback")  # A baseline's journal is not synced.
        for seed in RANKED_SEEDS:
            key, recorder = bench.game_key(seed), Recorder(link)
            playback = Playback(recorder.states, bench.play(key, LocalSeat(recorder)).transcript)
            stand_in = replace(player, model=model, make_player=lambda playback=playback: playback)
            start = time.perf_counter()
            moves += len(replace(bench, player=stand_in).play(key, LocalSeat(playback)).transcript.moves)
            seconds += time.perf_counter() - start
    print(f"{seconds / moves * 1000:.2f} ms a move, over {moves} moves")

    starts = []
    for _ in range(10):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "runner", "--help"], check=True, capture_output=True)
        starts.append(time.perf_counter() - start)
    print(f"runner --help: {sorted(starts)[5]:.2f} s, the median of 10")


if __name__ == "__main__":
    main()
