"""One game from its start to its transcript. The code hash covers this package.

A `Session` journals each decision and gives it to a `Seat`: a `LocalSeat` for a game on this machine, or a
`HostedSeat` for one that a board deals.
"""
