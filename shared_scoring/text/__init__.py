"""Text that the runner and the server share: figures, differences, comparisons and the patterns of secrets."""
