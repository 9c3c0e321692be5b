"""Installs, checks and removes what the real game needs. The game itself is never installed or changed."""
