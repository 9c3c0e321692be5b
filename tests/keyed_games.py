"""Hosted games played without a board."""

import hashlib

from runner.players.baselines import BASELINES
from shared_scoring.referee.engine import hosted_seat
from shared_scoring.referee.entries import JOURNAL_FORMAT, Began, Build, Decided, Moved
from shared_scoring.referee.record import Ending, GameLimits, GameRecord
from shared_scoring.transcript import Config, Model
from shared_scoring.version import ENGINE_VERSION, VERSION


def keyed_seed(number):
    return hashlib.sha256(str(number).encode()).hexdigest()


def hosted_transcript(number, decide=None, moves=5_000, abandoned="resigned", deck="RED", stake="WHITE", target=12):
    """`naive` plays unless `decide` is given. A game that outlasts `moves` is abandoned."""
    seed, decide = keyed_seed(number), decide or BASELINES["naive"]().decide
    seat = hosted_seat(seed, deck, stake)
    config = Config(deck=deck, stake=stake, seed=seed, target_ante=target, game="hosted", engine_version=ENGINE_VERSION)
    model = Model(name="bot", base_url_host="none", model_id="bot", mode="tools")
    build = Build(VERSION, "sha256:0")
    record = GameRecord(
        Began(format=JOURNAL_FORMAT, game_id="g", ts=0, build=build, model=model, config=config, state=seat.state)
    )
    while not (ending := record.ending(GameLimits())) and len(record.moves) < moves:
        decision = decide(record.turn)
        record.add(Decided(ts=0, elapsed_ms=0, decision=decision))
        record.add(Moved(elapsed_ms=0, illegal=seat.attempt(decision), state=seat.state))
    return record.transcript(ending or Ending("stuck", abandoned=abandoned), 0, "test")
