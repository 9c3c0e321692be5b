"""The game's facts, shared by the checks and the engine.

Tables are in the game's own order, which decides what a random draw picks: never sort or regroup them.
Keys, prices and rarities were checked against TylerFlar/jackdaw-balatro (MIT). The descriptions are our own.
"""
