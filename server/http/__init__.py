"""What every route shares: its request, limits and log."""
