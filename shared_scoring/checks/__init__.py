"""What any real game obeys, one family of rules a file.

A check refuses only what no real game can do. It bends only while the joker, boss or tag that can bend it is in
play, and where it rests on a rule that no recording confirms, it flags instead.
"""

from shared_scoring.checks.fold import check_transcript

__all__ = ["check_transcript"]
