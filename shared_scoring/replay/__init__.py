"""The replay: rebuilds a game from its seed and moves, and compares it with its transcript.

The checks refuse; the replay only grades. A game that the engine follows to its end is `replayed`, and any other is
`consistent`. `replayer` follows one reading of a game, `search` tries the others, `compare` finds where two states
differ, and `causes` names the likely reason. A hosted game is replayed exactly or refused, in `hosted`.
"""
