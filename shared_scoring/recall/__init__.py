"""What a player knows of a game besides the state before it: what it has seen, and what the screen would tell it.

`memory.remember` folds the observed states and the player's own moves, and reads nothing else. So it gives the same
on the real game, the practice table, a hosted game and a transcript. What cannot be known is None.
"""
