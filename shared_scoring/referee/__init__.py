"""A game in play, without I/O or a clock.

A `Referee` shows a player its part of the game, and passes on the moves that `guard` admits: to the real game, or
from `EngineReferee` to the engine. Each decision and its result are journal entries. A `GameRecord` gathers them, and
says what the next turn is, how the game has ended, and what its transcript is.
"""
