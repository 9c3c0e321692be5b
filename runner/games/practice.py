"""A link to a practice table in this process, whose every answer is already settled."""

from runner.games.link import GameLink, Json, failure, fault_of_move, variant_params
from runner.rpc import RpcError
from runner.table import Table
from shared_scoring.actions import Act, game_call
from shared_scoring.catalog.builds import PINNED, Variant


class PracticeLink(GameLink):
    kind = "practice"

    def __init__(self, table: Table | None = None) -> None:
        self._table = table or Table()

    def copy(self) -> "PracticeLink":
        return PracticeLink(self._table.copy())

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
            raise fault_of_move(method, error) from None

    def state(self) -> Json:
        return self._call("gamestate", {})

    def _call(self, method: str, params: Json) -> Json:
        try:
            return self._table.call(method, params)
        except RpcError as error:
            raise failure(method, error) from None
