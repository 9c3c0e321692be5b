"""What every route shares: its request, limits, log and metrics."""
