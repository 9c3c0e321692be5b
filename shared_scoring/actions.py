"""The one registry of actions. The checks, the replay and every kind of player read it."""

from contextlib import suppress
from typing import Any, Literal

from msgspec import Struct

from shared_scoring.phases import BLIND_SELECT, HAND, PACK, ROUND_EVAL, SHOP

NOTES_LIMIT = 1_200
# Not an action: Evalatro's runner records it as a move, which changes nothing.
PEEK = "get_game_state"


class Argument(Struct, frozen=True):
    """One named argument of an action."""

    name: str
    kind: Literal["index", "indices", "flag"]
    text: str
    required: bool = False
    param: str | None = None  # balatrobot's name for it, where that differs
    alias: str | None = None  # another name that a player may give it, for `respelled`


class ActionSpec(Struct, frozen=True):
    """What an action is called, where it is allowed and which arguments it takes."""

    name: str
    method: str  # balatrobot's
    text: str
    phases: tuple[str, ...]  # where a player is offered it
    arguments: tuple[Argument, ...] = ()
    one_of: tuple[str, ...] = ()  # exactly one of these arguments must be given
    also_in: tuple[str, ...] = ()  # where the game allows it too, so that an honest transcript can hold it
    # How the order of cards is decided. It is not in `text`, since every stored prompt hash covers that and the
    # arguments' texts. A prompt's templates say it, and `full_text` does for players that read none.
    ordering: str = ""

    @property
    def full_text(self) -> str:
        """All that a player without a prompt is told of the action."""
        return f"{self.text} {self.ordering}".rstrip()


def _rearrange(area: str, text: str, phases: tuple[str, ...], also_in: tuple[str, ...] = ()) -> ActionSpec:
    order = Argument("order", "indices", "Every present index once, in the order wanted.", required=True, param=area)
    return ActionSpec(f"rearrange_{area}", "rearrange", text, phases, (order,), also_in=also_in)


_CARDS = Argument("cards", "indices", "Indices of 1 to 5 cards in your hand.", required=True)
_USED_ON = "Indices of the cards in your hand to use it on, if it needs any."
_BY_PLACE = (
    "The order in which you name cards is ignored: left and right are their places in your hand, "
    "which rearrange_hand changes."
)

_ACTIONS = (
    ActionSpec("select_blind", "select", "Start playing the next blind.", (BLIND_SELECT,)),
    ActionSpec("skip_blind", "skip", "Skip the next Small or Big Blind and take its tag.", (BLIND_SELECT,)),
    ActionSpec(
        "play_hand", "play", "Play cards as a poker hand. Spends a hand.", (HAND,), (_CARDS,), ordering=_BY_PLACE
    ),
    ActionSpec("discard", "discard", "Throw cards away and draw new ones. Spends a discard.", (HAND,), (_CARDS,)),
    ActionSpec("cash_out", "cash_out", "Collect the round's payout and enter the shop.", (ROUND_EVAL,)),
    ActionSpec(
        "shop_buy",
        "buy",
        "Buy one card, voucher or pack. Give exactly one of the three.",
        (SHOP,),
        (
            Argument("card", "index", "Index among the shop's cards."),
            Argument("voucher", "index", "Index among the shop's vouchers."),
            Argument("pack", "index", "Index among the shop's packs."),
        ),
        one_of=("card", "voucher", "pack"),
    ),
    ActionSpec(
        "shop_sell",
        "sell",
        "Sell one of your jokers or consumables. Give exactly one of the two.",
        (HAND, SHOP),
        (
            Argument("joker", "index", "Index among your jokers."),
            Argument("consumable", "index", "Index among your consumables."),
        ),
        one_of=("joker", "consumable"),
        also_in=(BLIND_SELECT, PACK),
    ),
    ActionSpec("shop_reroll", "reroll", "Pay the reroll cost to replace the shop's cards.", (SHOP,)),
    ActionSpec("next_round", "next_round", "Leave the shop.", (SHOP,)),
    ActionSpec(
        "use_consumable",
        "use",
        "Use one of your Tarot, Planet or Spectral cards.",
        (HAND, SHOP),
        (
            Argument("consumable", "index", "Index among your consumables.", required=True),
            Argument("cards", "indices", _USED_ON, alias="targets"),
        ),
        also_in=(BLIND_SELECT, PACK),
        ordering=_BY_PLACE,
    ),
    ActionSpec(
        "pack_pick",
        "pack",
        "Take one card from the open pack, or skip the rest of the pack.",
        (PACK,),
        (
            Argument("card", "index", "Index among the pack's cards."),
            Argument("targets", "indices", _USED_ON, alias="cards"),
            Argument("skip", "flag", "True to take nothing more."),
        ),
        one_of=("card", "skip"),
        ordering=_BY_PLACE,
    ),
    _rearrange("jokers", "Reorder your jokers, which act from left to right.", (HAND, SHOP, PACK), (BLIND_SELECT,)),
    _rearrange("hand", "Reorder your hand. Played cards score from left to right.", (HAND, PACK)),
    _rearrange("consumables", "Reorder your consumables.", (HAND, SHOP, PACK), (BLIND_SELECT,)),
)

ACTIONS = {action.name: action for action in _ACTIONS}


class Act(Struct, frozen=True, array_like=True, gc=False):
    """An action with well-formed arguments. Whether its indices exist depends on the state."""

    tool: str
    cards: tuple[int, ...] = ()
    targets: tuple[int, ...] = ()
    order: tuple[int, ...] = ()
    card: int | None = None
    voucher: int | None = None
    pack: int | None = None
    joker: int | None = None
    consumable: int | None = None
    skip: bool = False


_BARE = {name: Act(name) for name in ACTIONS}


class BadAction(ValueError):
    """A tool that is not in the registry, or arguments that do not fit it."""

    def __init__(self, code: Literal["UNKNOWN_TOOL", "BAD_ARGS"], explanation: str) -> None:
        super().__init__(explanation)
        self.code = code


def offered(phase: str) -> tuple[str, ...]:
    """Return the names of the actions that a player is offered in this phase."""
    return tuple(action.name for action in _ACTIONS if phase in action.phases)


def respelled(tool: str, args: Any) -> Any:
    """Return a new move's arguments, with a list that was given under an argument's alias under its own name.

    It is done before a move is recorded, and never to a recorded one. So a transcript holds only the names that
    Evalatro knows, and a stored move that was refused for the wrong name still reads as it did.
    """
    if tool not in ACTIONS or not isinstance(args, dict):
        return args
    for argument in ACTIONS[tool].arguments:
        if argument.alias and not args.get(argument.name) and args.get(argument.alias):
            with suppress(BadAction):  # Anything else stays an unknown argument, which is ignored.
                _read(argument, args[argument.alias])
                others = {name: value for name, value in args.items() if name != argument.alias}
                args = others | {argument.name: args[argument.alias]}
    return args


def parse_act(tool: str, args: object) -> Act:
    """Read a tool call into an `Act`, or raise BadAction.

    As in balatrobot, null counts as absent and unknown arguments are ignored.
    """
    action = ACTIONS.get(tool)
    if action is None:
        raise BadAction("UNKNOWN_TOOL", f"{tool[:60]!r} is not an action")
    if not action.arguments:
        return _BARE[tool]
    if not isinstance(args, dict):
        raise BadAction("BAD_ARGS", f"{tool} takes an object of named arguments")
    given: dict[str, Any] = {}
    for argument in action.arguments:
        value = args.get(argument.name)
        if value is None:
            if argument.required:
                raise BadAction("BAD_ARGS", f"{tool} needs `{argument.name}`")
        elif value is not False or argument.kind != "flag":
            given[argument.name] = _read(argument, value)
    if action.one_of and len(given.keys() & action.one_of) != 1:
        raise BadAction("BAD_ARGS", f"{tool} needs exactly one of {', '.join(f'`{name}`' for name in action.one_of)}")
    return Act(tool, **given)


def act_or_none(tool: str, args: object) -> Act | None:
    """Read a tool call into an `Act`, or return None if it is malformed."""
    try:
        return parse_act(tool, args)
    except BadAction:
        return None


def game_call(act: Act) -> tuple[str, dict[str, Any]]:
    """Return the balatrobot method and parameters that make this move."""
    action = ACTIONS[act.tool]
    params: dict[str, Any] = {}
    for argument in action.arguments:
        value = getattr(act, argument.name)
        if argument.required or not (value is None or value is False or value == ()):
            params[argument.param or argument.name] = list(value) if argument.kind == "indices" else value
    return action.method, params


def _read(argument: Argument, value: object) -> object:
    if argument.kind == "flag":
        if value is True:
            return True
        raise BadAction("BAD_ARGS", f"`{argument.name}` must be true or false")
    if argument.kind == "index":
        return _index(argument, value)
    if isinstance(value, (list, tuple)):  # a union would be made anew on every move
        return tuple([item if type(item) is int and 0 <= item < 2**31 else _index(argument, item) for item in value])
    raise BadAction("BAD_ARGS", f"`{argument.name}` must be a list of whole numbers")


def _index(argument: Argument, value: object) -> int:
    if (type(value) is int or (type(value) is float and value.is_integer())) and abs(value) < 2**31:
        return int(value)
    wanted = "a whole number" if argument.kind == "index" else "a list of whole numbers"
    raise BadAction("BAD_ARGS", f"`{argument.name}` must be {wanted}, counted from 0")
