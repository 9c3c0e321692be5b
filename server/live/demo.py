"""Practice games for one viewer. Each is played once a process and then only paced out; none touches the database."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from functools import cache
from itertools import count
from secrets import randbelow, token_hex

import msgspec

from server.live.demo_player import choices
from server.live.feed import OPENING, happens
from server.live.ingest import Event
from shared_scoring.actions import ACTIONS, Act
from shared_scoring.game import Game, IllegalMove
from shared_scoring.game.view import game_state
from shared_scoring.observe import observe
from shared_scoring.transcript import State

# On these the player gets a fair way.
SEEDS = ("DEMO6", "DEMO8", "DEMO35", "DEMO59", "DEMO65")

_PAUSE_SECONDS = {"state": 1.7, "decision": 0.0, "result": 8.0}


async def demo_stream(closed: asyncio.Event) -> AsyncIterator[bytes]:
    yield OPENING
    for number in count(randbelow(len(SEEDS))):
        seed = SEEDS[number % len(SEEDS)]
        game = {"gameId": f"demo-{token_hex(4)}", "model": "Demo player", "seed": seed}
        for event in await asyncio.to_thread(demo_game, seed):
            yield b"data: %b\n\n" % msgspec.json.encode(event | game | {"ts": int(time.time() * 1000)})
            if await happens(closed, within=_PAUSE_SECONDS[event["type"]]):
                return


@cache
def demo_game(seed: str) -> tuple[Event, ...]:
    return tuple(_play(Game(seed)))


def _play(game: Game) -> Iterator[Event]:
    for step in count():
        state = observe(game_state(game.run))
        yield {"type": "state", "state": state}
        if state.won or state.state == "GAME_OVER":
            break
        act, reasoning = _move(game, state)
        given = {argument.name: getattr(act, argument.name) for argument in ACTIONS[act.tool].arguments}
        args = {name: value for name, value in given.items() if value is not False and value not in (None, ())}
        decision = {"step": step, "state": state, "action": {"tool": act.tool, "args": args}, "reasoning": reasoning}
        yield {"type": "decision", "legalActions": state.legal_actions} | decision
    figures = {"finalAnte": state.ante, "finalRound": state.round, "dollars": state.money}
    yield {"type": "result", "outcome": "won" if state.won else "lost", "won": state.won} | figures


def _move(game: Game, state: State) -> tuple[Act, str]:
    for act, reasoning in choices(game.run, state):
        try:
            game.apply(act)
        except IllegalMove:
            continue
        return act, reasoning
    raise AssertionError(f"the demo's player has no legal move in {state.state}")
