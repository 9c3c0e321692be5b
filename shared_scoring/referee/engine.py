"""Moves on the engine, as the practice table makes them."""

from collections.abc import Sequence
from copy import copy
from operator import attrgetter
from typing import Self

from shared_scoring.actions import Act
from shared_scoring.game import Game, IllegalMove
from shared_scoring.game.cards import Item
from shared_scoring.game.joker import Joker
from shared_scoring.game.position import Position
from shared_scoring.game.view import game_state
from shared_scoring.referee.engine_states import deck_of_run, observe_run
from shared_scoring.referee.faults import ModelFault
from shared_scoring.referee.referee import Reader, Referee
from shared_scoring.version import ENGINE_VERSION


class EngineReferee(Referee):
    """The referee of a game just begun on the engine. It reads the run itself, far quicker than a report of it."""

    _reader = Reader(attrgetter("phase"), deck_of_run, observe_run, game_state)

    def __init__(self, game: Game) -> None:
        self._game = game
        super().__init__(game.run, self._moved, game.run.keyed)

    def copy(self) -> Self:
        """Return a referee at a copy of its game."""
        clone = copy(self)
        clone._game = self._game.copy()
        clone._now, clone._make = clone._game.run, clone._moved
        return clone

    def _moved(self, act: Act) -> Position:
        try:
            make_move(self._game, act)
        except IllegalMove as refusal:
            raise ModelFault(refusal.name, str(refusal)) from None
        return self._game.run


def hosted_referee(seed: str, deck: str, stake: str, version: int = ENGINE_VERSION) -> Referee:
    """Deal a hosted game from its seed of 64 hexadecimal digits. Its states have an empty `seed`.

    Raises IllegalMove for an unknown deck, stake or version of the engine.
    """
    return EngineReferee(Game(seed, deck, stake, version=version, keyed=True))


def make_move(game: Game, act: Act) -> None:
    """Apply an act, or raise IllegalMove for the game's refusals and balatrobot's, which the real game would give.

    balatrobot also refuses to buy a Negative joker with a full row, but games recorded without it do just that.
    """
    run = game.run
    if act.tool == "use_consumable":
        if (card := _at(run.consumables, act.consumable)) and card.key == "c_aura":
            raise IllegalMove("NOT_ALLOWED", "balatrobot passes Aura no target, so it works only from a pack")
    elif act.tool == "pack_pick" and run.pack:
        card = _at(run.pack.cards, act.card)
        if isinstance(card, Joker) and card.edition == "NEGATIVE" and run.joker_room <= 0:
            raise IllegalMove("NOT_ALLOWED", "the joker slots are full, and in a pack Negative is no exception")
    game.apply(act)


def _at(row: Sequence[Item], index: int | None) -> Item | None:
    """Return the item at an index, or None: a bad index is the engine's to refuse."""
    return row[index] if index is not None and 0 <= index < len(row) else None
