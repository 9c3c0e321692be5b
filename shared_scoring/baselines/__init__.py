"""The rules by which the baselines choose moves. They are shared, since a spot check measures moves by `greedy`'s."""
