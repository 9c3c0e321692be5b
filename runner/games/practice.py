"""A link to a practice table in this process, whose every answer is already settled."""

from runner.faults import ModelFault
from runner.games.link import REFUSALS, GameLink, Json, failure, variant_params
from runner.rpc import RpcError
from runner.table import Table
from shared_scoring.actions import ACTIONS, Act, game_call
from shared_scoring.builds import PINNED, Variant
from shared_scoring.game import Game, IllegalMove
from shared_scoring.game.position import Position
from shared_scoring.referee.engine import EngineReferee
from shared_scoring.referee.referee import Referee


class _PracticeReferee(EngineReferee):
    def _moved(self, act: Act) -> Position:
        """Make the move. A crash of the engine is the game's fault, so the game is paused and can be resumed."""
        try:
            return super()._moved(act)
        except ModelFault:
            raise
        except Exception as error:
            raise failure(ACTIONS[act.tool].method, RpcError.internal(error)) from error


class PracticeLink(GameLink):
    """A `GameLink` to a `Table`."""

    kind = "practice"

    def __init__(self, table: Table | None = None) -> None:
        self._table = table or Table()

    def referee(self, seed: str, deck: str, stake: str, variant: Variant | None = None) -> Referee:
        """Begin a run straight on the engine, which plays as the table would with no calls or reports in between."""
        rules, engine = variant or PINNED
        try:
            return _PracticeReferee(Game(seed, deck, stake, rules=rules, version=engine))
        except IllegalMove as refusal:
            raise failure("start", RpcError.named(refusal.name, str(refusal))) from None

    def start(self, seed: str, deck: str, stake: str) -> Json:
        return self.start_as(seed, deck, stake, PINNED)

    def start_as(self, seed: str, deck: str, stake: str, variant: Variant) -> Json:
        self._call("menu", {})
        return self._call("start", {"deck": deck, "stake": stake, "seed": seed} | variant_params(variant))

    def act(self, act: Act) -> Json:
        method, params = game_call(act)
        try:
            return self._table.call(method, params)
        except RpcError as error:
            raise ModelFault(error.name, error.message) if error.name in REFUSALS else failure(method, error) from None

    def state(self) -> Json:
        return self._call("gamestate", {})

    def _call(self, method: str, params: Json) -> Json:
        try:
            return self._table.call(method, params)
        except RpcError as error:
            raise failure(method, error) from None
