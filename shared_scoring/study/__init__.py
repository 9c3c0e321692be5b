"""The statistics of a study: how many games it needs, when it may stop, and which of its gaps are clear."""
