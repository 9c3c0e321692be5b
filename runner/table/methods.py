"""Every method's parameters and phases. The moves are derived from the registry of actions."""

from typing import Literal

from msgspec import Struct

from shared_scoring.actions import ACTIONS, ActionSpec
from shared_scoring.phases import BLIND_SELECT, HAND, MENU, RESTING, ROUND_EVAL, SHOP

Kind = Literal["integer", "integers", "string", "strings", "boolean", "rules"]


class Param(Struct, frozen=True):
    name: str
    kind: Kind
    text: str
    required: bool = False


class Method(Struct, frozen=True):
    text: str
    phases: tuple[str, ...]
    params: tuple[Param, ...] = ()


# Where several actions share a method, the parameter that is given tells them apart.
ACTIONS_OF = {
    method: [action for action in ACTIONS.values() if action.method == method]
    for method in dict.fromkeys(action.method for action in ACTIONS.values())
}

_KINDS: dict[str, Kind] = {"index": "integer", "indices": "integers", "flag": "boolean"}
_IN_A_RUN = tuple(sorted(RESTING))
_ANY = (MENU, *_IN_A_RUN)
_PATH = (Param("path", "string", "A file on the table's machine.", required=True),)


def _move(actions: list[ActionSpec]) -> Method:
    alone = len(actions) == 1
    return Method(
        " ".join(action.text for action in actions),
        tuple(dict.fromkeys(phase for action in actions for phase in (*action.phases, *action.also_in))),
        tuple(
            Param(argument.param or argument.name, _KINDS[argument.kind], argument.text, argument.required and alone)
            for action in actions
            for argument in action.arguments
        ),
    )


METHODS = {
    "health": Method("Say that the table is up, and that it is not the real game.", _ANY),
    "rpc.discover": Method("Describe these methods.", _ANY),
    "gamestate": Method("Report the state.", _ANY),
    "menu": Method("Abandon the run.", _ANY),
    "start": Method(
        "Start a run.",
        (MENU,),
        (
            Param("deck", "string", "Such as RED.", required=True),
            Param("stake", "string", "Such as WHITE.", required=True),
            Param("seed", "string", "Random if absent."),
            Param("hand_order", "strings", "The order that the game keeps poker hands in. Strongest first if absent."),
            Param("rules", "rules", "The switches of a Steamodded build. The pinned build's where absent."),
            Param("engine", "integer", "The version of the engine to play as. The latest if absent."),
        ),
    ),
    **{method: _move(actions) for method, actions in ACTIONS_OF.items()},
    "buy_and_use": Method(
        "Buy a consumable and use it at once. Needs no free slot.",
        (SHOP,),
        (Param("card", "integer", "Index among the shop's cards.", required=True),),
    ),
    "reroll_boss": Method("Pay to replace the boss. Needs Director's Cut or Retcon.", (BLIND_SELECT,)),
    "set": Method(
        "Overwrite counters, or restock the shop.",
        _IN_A_RUN,
        (
            Param("money", "integer", "Dollars held."),
            Param("chips", "integer", "Chips scored this round."),
            Param("ante", "integer", "The ante."),
            Param("round", "integer", "The number of blinds entered."),
            Param("hands", "integer", "Hands left."),
            Param("discards", "integer", "Discards left."),
            Param("shop", "boolean", "True to restock the shop."),
        ),
    ),
    "add": Method(
        "Gain a joker, consumable or playing card, or put a voucher or pack on sale.",
        (HAND, SHOP, ROUND_EVAL),
        (
            Param("key", "string", "Such as j_joker, c_fool, H_A, v_blank or p_arcana_normal_1.", required=True),
            Param("seal", "string", "For a playing card."),
            Param("edition", "string", "For a joker or playing card. A consumable can only be NEGATIVE."),
            Param("enhancement", "string", "For a playing card."),
            Param("eternal", "boolean", "For a joker."),
            Param("perishable", "integer", "For a joker: the rounds that it has left."),
            Param("rental", "boolean", "For a joker."),
        ),
    ),
    "save": Method("Write the run to a file.", _IN_A_RUN, _PATH),
    "load": Method("Restore a run that `save` wrote.", _ANY, _PATH),
    "screenshot": Method("Always fails: the table has no screen.", _ANY, _PATH),
}
