"""A whole game by a real model on a local server. docs/reference/providers.md has the commands."""

import gzip
import json
import os
import subprocess
import sys

from runner.network import is_loopback


def runner(*arguments, **settings):
    command = [sys.executable, "-m", "runner", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_real_model_plays_a_game_that_replays(tmp_path):
    url = os.environ["ANTEPROOF_REAL_MODEL_URL"]
    assert is_loopback(url), "ANTEPROOF_REAL_MODEL_URL must name a server on this machine"
    model = os.environ.get("ANTEPROOF_REAL_MODEL", "SmolLM2-135M-Instruct")
    live = ("live", "--game", "practice", "--no-viewer", "--no-submit", "--runs-dir", tmp_path)
    runner(*live, BASE_URL=url, MODEL=model, MODEL_MODE="json", MODEL_MAX_TOKENS="64")

    [file] = tmp_path.glob("*.json.gz")
    assert "replayed" in json.loads(runner("verify", "--json", file)).values()
    body = json.loads(gzip.decompress(file.read_bytes()))
    print(json.dumps(body["runRecord"] | {"finalState": None}))
    assert body["runRecord"]["outcome"] in ("won", "lost", "stuck")
    assert (body["model"]["baseURLHost"], body["model"]["mode"]) == ("local", "json")
    assert all(move["tokensIn"] > 0 and move["tokensOut"] > 0 for move in body["moves"])
