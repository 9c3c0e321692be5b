"""Results, in the words of the pages."""
