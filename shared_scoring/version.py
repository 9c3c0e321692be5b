"""The versions that a transcript and a verdict are stamped with."""

# The distribution's version, sent as `evalVersion`. It continues Evalatro's numbering, which ended at 0.4.0.
VERSION = "0.7.0"

# Raise this when a release would judge a stored transcript differently.
VERIFIER_VERSION = 3

# Raise this when the same seed and moves would give another game. Release 0.5.0 has version 1.
ENGINE_VERSION = 2
