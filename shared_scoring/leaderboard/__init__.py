"""From runs to a leaderboard: setups, duplicates, statistics, the ranking, the table and its snapshots."""
