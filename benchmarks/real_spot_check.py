"""Spot-check a real model on this machine: its own hosted entry should pass, and `greedy` under its name should fail.

MODEL_MODE=json python benchmarks/real_spot_check.py BASE_URL MODEL FOLDER [POSITIONS]

BASE_URL is an OpenAI-compatible endpoint on loopback, and the runner's MODEL_* variables apply. FOLDER keeps the board,
its games and the answers, so a second run plays no game again. Each entry is checked in 200 positions by default.

The manual's result is of 52 positions, with SmolLM2-135M-Instruct at BF16 on Ollama 0.24, in JSON mode, at temperature
0.7 and 28 tokens. The model's chat template held three example turns, since without them it gave no usable move. Its
own 8 games passed with no gap above 3 percentage points, and `greedy`'s one game failed.
"""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import msgspec

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from shared_scoring.spot_check.positions import choices
from shared_scoring.transcript.schema import Transcript
from tests.boards import ROOT, running_board
from tests.hosted_player import KeyHolder, next_move

PORT = 3417  # A runner's key belongs to a board's address, so the port must not change between runs.


def runner(folder, *arguments):
    """Run a command as the user whose key and runs are in this folder."""
    folder.mkdir(exist_ok=True)
    own = {"XDG_DATA_HOME": str(folder), "RUNS_DIR": str(folder / "runs"), "PYTHONPATH": str(ROOT)}
    return subprocess.run([sys.executable, "-m", "runner", *arguments], cwd=folder, env=os.environ | own).returncode


def entry_of(client, handle):
    """Return the board's account of this submitter's hosted entry, or None before its first game has ended."""
    entries = client.get("/api", params={"game": "hosted"}).raise_for_status().json()["entries"]
    found = [entry["entryId"] for entry in entries if entry["handle"] == handle]
    return client.get(f"/api/entries/{found[0]}").raise_for_status().json() if found else None


def games_of(client, handle):
    entry = entry_of(client, handle)
    return [client.get("/api/transcript", params={"game": game}).json() for game in (entry["games"] if entry else [])]


def play_until(client, handle, positions, play):
    """Call `play` with the number of the next game until the entry has this many positions, and return its games."""
    while True:
        games = games_of(client, handle)
        held = sum(len(choices(msgspec.convert(game, Transcript))) for game in games)
        if held >= positions:
            print(f"{handle}: {len(games)} games, {held} positions")
            return games
        play(len(games) + 1)


def main(base_url, model_id, folder, positions="200"):
    if urlsplit(base_url).hostname not in ("127.0.0.1", "localhost", "::1"):
        sys.exit(f"{base_url} is not on this machine")
    folder = Path(folder).resolve()
    with (
        running_board(folder / "board", PORT, RATE_LIMIT="off") as board,
        httpx.Client(base_url=board.url, trust_env=False, timeout=60) as client,
    ):
        os.environ.update(BASE_URL=base_url, MODEL=model_id, SUBMIT_URL=board.url, SUBMITTER="honest")

        def play_honestly(number):
            if runner(folder / "honest", "bench", "--game", "hosted", "--keep-going", "--games", str(number)):
                sys.exit("the model did not finish its game")

        first = play_until(client, "honest", int(positions), play_honestly)[0]
        impostor = KeyHolder(client, {"Authorization": f"Bearer {'impostor' * 4}"})
        claim = {name: first[name] for name in ("model", "codeHash")} | {"submitter": "impostor"}
        served = first["moves"][0].get("served")  # The impostor copies what the provider said of itself, too.

        def play_greedily(number):
            position = impostor.deal(**claim, clientGameId=f"impostor-{number}")
            while not position["outcome"]:
                position = impostor.move(position, **next_move(position, "greedy"), served=served)

        play_until(client, "impostor", int(positions), play_greedily)
        for handle in ("honest", "impostor"):
            print(f"\nChecking the {handle} entry", flush=True)
            entry_id = entry_of(client, handle)["entry"]["entryId"]
            runner(folder / "checker", "spot-check", entry_id, "--positions", positions)


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    main(*sys.argv[1:])
