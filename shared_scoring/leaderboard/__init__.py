"""From runs to a leaderboard: setups, duplicates, statistics, the ranking and its snapshots."""
