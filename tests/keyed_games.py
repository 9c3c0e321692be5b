"""Hosted games played without a board, and a player that looks ahead."""

import hashlib
from operator import itemgetter
from random import Random

from runner.players.baselines import BASELINES
from shared_scoring import score
from shared_scoring.game import Game
from shared_scoring.referee.engine import EngineReferee, hosted_referee
from shared_scoring.referee.journal import JOURNAL_FORMAT, Began, Build, Decided, Moved
from shared_scoring.referee.record import Ending, GameLimits, GameRecord
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import Config, Model
from shared_scoring.version import ENGINE_VERSION, VERSION


def keyed_seed(number):
    return hashlib.sha256(str(number).encode()).hexdigest()


def hosted_transcript(number, decide=None, moves=5_000, abandoned="resigned", deck="RED", stake="WHITE", target=12):
    """`naive` plays unless `decide` is given. A game that outlasts `moves` is abandoned."""
    seed, decide = keyed_seed(number), decide or BASELINES["naive"]().decide
    seat = hosted_referee(seed, deck, stake)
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


def play(seat, decide, target=12):
    """Each state with the decision made in it, and the score."""
    steps, refusal, illegal = [], None, 0
    while seat.state.legal_actions and seat.state.ante <= target:
        steps.append((seat.state, decide(Turn(state=seat.state, target_ante=target, last_error=refusal))))
        refusal = seat.attempt(steps[-1][1])
        illegal += bool(refusal)
    progress = score.progress(facts_of([*(state for state, _ in steps), seat.state]), target)
    return steps, score.rounded(score.points(progress, score.legality(illegal, len(steps))))


class LookingAhead:
    """Tries variations of a baseline's game on our engine, then repeats the best for as long as the game agrees.

    It uses the seed that the first state shows. Shown none, it can only guess one.
    """

    def __init__(self, baseline, tries):
        self._decide, self._tries, self._plan = BASELINES[baseline]().decide, tries, None

    def decide(self, turn):
        if self._plan is None:
            games = [play(self._seat(turn.state), self._varied(n), turn.target_ante) for n in range(self._tries)]
            self._plan, _ = max(games, key=itemgetter(1))
        if self._plan and self._plan[0][0] == turn.state:
            return self._plan.pop(0)[1]
        self._plan = []
        return self._decide(turn)

    def _seat(self, state):
        if state.seed:
            return EngineReferee(Game(state.seed, state.deck, state.stake))
        return hosted_referee(keyed_seed("a guess"), state.deck, state.stake)

    def _varied(self, number):
        random = Random(number)

        def decide(turn):
            state = turn.state
            if number and "discard" in state.legal_actions and state.hand_cards and random.random() < 0.3:
                others = [card.index for card in state.hand_cards if card.forced or random.random() < 0.4]
                if 1 <= len(others) <= 5:
                    return Decision(tool="discard", args={"cards": others})
            return self._decide(turn)

        return decide
