"""Asks a model what it would do in an entry's own positions, to see whether it made the entry's moves.

`entry` downloads the games and finds the positions that can be rebuilt. `asking` puts them to the checker's model,
within `allowance`, and `journal` keeps the answers. `check` joins these, and the test itself is `shared_scoring`'s.
"""
