"""The Live page's demo: one recorded game, paced out to each viewer. It never touches the database.

`scripts/record_demo.py` records the game again.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from functools import cache
from importlib.resources import files
from secrets import token_hex

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from server.live.feed import OPENING, wait_for
from shared_scoring.game import Game
from shared_scoring.protocol import live_events
from shared_scoring.protocol.live_events import DecisionEvent, LiveEvent, ResultEvent, StateEvent
from shared_scoring.referee.engine import EngineReferee
from shared_scoring.referee.journal import Began, Build, Decided, Moved
from shared_scoring.referee.record import GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import Config, Model

_PAUSE_SECONDS = {StateEvent: 1.7, DecisionEvent: 0.0, ResultEvent: 8.0}


class RecordedGame(Struct):
    """The contents of `demo_game.json`. It holds no states, since the engine gives them again."""

    model: Model
    config: Config
    engine: int
    outcome: str
    decisions: list[Decision]


async def demo_stream(closed: asyncio.Event) -> AsyncIterator[bytes]:
    """Stream the recorded game as server-sent events, over and over, until `closed` is set."""
    yield OPENING
    events = await asyncio.to_thread(demo_events)
    while True:
        game_id = f"demo-{token_hex(4)}"
        for event in events:
            yield b"data: %b\n\n" % msgspec.json.encode(replace(event, game_id=game_id, ts=int(time.time() * 1000)))
            if await wait_for(closed, within=_PAUSE_SECONDS[type(event)]):
                return


@cache
def demo_events() -> tuple[LiveEvent, ...]:
    """Replay the recorded game on the engine, and return its live events."""
    game = msgspec.json.decode(files("server.live").joinpath("demo_game.json").read_bytes(), type=RecordedGame)
    config = game.config
    seat = EngineReferee(Game(config.seed, config.deck, config.stake, version=game.engine))
    record = GameRecord(
        Began(format=0, game_id="demo", ts=0, build=Build("", ""), model=game.model, config=config, state=seat.state)
    )
    events: list[LiveEvent] = [live_events.state_event(record, 0)]
    for decision in game.decisions:
        seat.move(decision.tool, decision.args)
        record.add(Decided(ts=0, elapsed_ms=0, decision=decision))
        record.add(Moved(elapsed_ms=0, state=seat.state))
        events += live_events.decision_event(record, 0), live_events.state_event(record, 0)
    return (*events, live_events.result_event(record, game.outcome, 0))
