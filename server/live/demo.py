"""Practice games for one viewer. Each is played once a process and then only paced out; none touches the database."""

import asyncio
import time
from collections.abc import AsyncIterator
from functools import cache
from itertools import count
from secrets import randbelow, token_hex

import msgspec
from msgspec.structs import replace

from server.live.demo_player import choices
from server.live.feed import OPENING, wait_for
from shared_scoring.game import Game
from shared_scoring.protocol import live_events
from shared_scoring.protocol.live_events import DecisionEvent, LiveEvent, ResultEvent, StateEvent
from shared_scoring.referee.engine import engine_seat
from shared_scoring.referee.journal import Began, Build, Decided, Moved
from shared_scoring.referee.record import GameLimits, GameRecord
from shared_scoring.transcript.schema import Config, Model

# On these the player gets a fair way.
SEEDS = ("DEMO6", "DEMO8", "DEMO35", "DEMO59", "DEMO65")

_PAUSE_SECONDS = {StateEvent: 1.7, DecisionEvent: 0.0, ResultEvent: 8.0}
_MODEL = Model(name="Demo player", base_url_host="local", model_id="demo", mode="tools")


async def demo_stream(closed: asyncio.Event) -> AsyncIterator[bytes]:
    yield OPENING
    for number in count(randbelow(len(SEEDS))):
        seed = SEEDS[number % len(SEEDS)]
        game_id = f"demo-{token_hex(4)}"
        for event in await asyncio.to_thread(demo_game, seed):
            yield b"data: %b\n\n" % msgspec.json.encode(replace(event, game_id=game_id, ts=int(time.time() * 1000)))
            if await wait_for(closed, within=_PAUSE_SECONDS[type(event)]):
                return


@cache
def demo_game(seed: str) -> tuple[LiveEvent, ...]:
    game, config = Game(seed), Config(seed=seed, deck="RED", stake="WHITE", target_ante=8)
    seat = engine_seat(game)
    began = Began(format=0, game_id="demo", ts=0, build=Build("", ""), model=_MODEL, config=config, state=seat.state)
    record = GameRecord(began)
    events: list[LiveEvent] = [live_events.state_event(record, 0)]
    while not (ending := record.ending(GameLimits())):
        decision = next(choice for choice in choices(game.run, seat.state) if not seat.attempt(choice))
        record.add(Decided(ts=0, elapsed_ms=0, decision=decision))
        record.add(Moved(elapsed_ms=0, state=seat.state))
        events += live_events.decision_event(record, 0), live_events.state_event(record, 0)
    return (*events, live_events.result_event(record, ending.outcome, 0))
