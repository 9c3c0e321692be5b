"""Steers most of the fuzzer's requests about hosted games past the first refusals, which chance would never pass."""

import os
from random import Random

import httpx
import schemathesis

from tests.hosted_player import HostedPlayer, new_key, next_move

_board = httpx.Client(base_url=os.environ["FUZZED_BOARD"], trust_env=False, timeout=60)
_random = Random(0)
_players = []


@schemathesis.hook
def before_call(context, case, kwargs):
    if not case.path.startswith("/api/hosted") or _random.random() < 0.2:
        return
    body = case.body if isinstance(case.body, dict) else {}
    if case.path == "/api/hosted":
        key = new_key()
        if isinstance(body.get("config"), dict):
            body["config"] |= {"deck": "RED", "stake": "WHITE"}
    else:
        if not _players or (position := _players[-1].read(_board))["outcome"]:
            _players.append(HostedPlayer(_board))
            position = _players[-1].position
        key, case.path_parameters["gameId"] = _players[-1].key, position["gameId"]
        sound = next_move(position)
        body |= {name: sound[name] for name in ("move", "tool", "args")[: _random.randint(1, 3)]}
    case.headers.update(key)
