"""From balatrobot's calls to the engine's moves, with the refusals that are balatrobot's and not the game's."""

from collections.abc import Sequence

from runner.rpc import RpcError
from runner.table.methods import ACTIONS_OF, METHODS
from runner.table.validation import Json
from shared_scoring.actions import Act, parse_act
from shared_scoring.game import Game
from shared_scoring.game.cards import Item
from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position


def make_move(game: Game, method: str, params: Json) -> None:
    act = _act(method, params)
    _refuse_as_balatrobot(game.run, act)
    game.apply(act)


def _act(method: str, params: Json) -> Act:
    actions = ACTIONS_OF[method]
    if len(actions) > 1:
        actions = [action for action in actions if any(argument.param in params for argument in action.arguments)]
    if len(actions) != 1:
        names = ", ".join(f"`{param.name}`" for param in METHODS[method].params)
        raise RpcError.named("BAD_REQUEST", f"{method} needs exactly one of {names}")
    arguments = {argument.name: params.get(argument.param or argument.name) for argument in actions[0].arguments}
    return parse_act(actions[0].name, arguments)


def _refuse_as_balatrobot(run: Position, act: Act) -> None:
    """A client that practises here should meet the refusals that it will meet on the real game.

    balatrobot also refuses to buy a Negative joker with a full row, but games recorded without it do just that.
    """
    if act.tool == "use_consumable":
        if (card := _at(run.consumables, act.consumable)) and card.key == "c_aura":
            raise RpcError.named("NOT_ALLOWED", "balatrobot passes Aura no target, so it works only from a pack")
    elif act.tool == "pack_pick" and run.pack:
        card = _at(run.pack.cards, act.card)
        if isinstance(card, Joker) and card.edition == "NEGATIVE" and run.joker_room <= 0:
            raise RpcError.named("NOT_ALLOWED", "the joker slots are full, and in a pack Negative is no exception")


def _at(row: Sequence[Item], index: int | None) -> Item | None:
    """A bad index is the engine's to refuse."""
    return row[index] if index is not None and 0 <= index < len(row) else None
