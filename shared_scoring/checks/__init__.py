"""What any real game obeys, one family of rules a file.

`fold` walks a transcript one `Step` at a time: a state, a move and the next state. The checks never run the engine or
draw from the seed. They ask only whether some draw could explain the step, so they hold on any profile or Steamodded.
What no state shows, such as the tags held, is remembered in a `Ledger`. Doubt is always settled for the player:

- A rule bends while a joker, boss or tag that can bend it is in play, and an unknown figure is taken at its ceiling.
- A move from a state that had not settled is held only to the order of blinds, their targets and those ceilings.
- A refused move may have timed out and taken effect, so both readings are kept, each with a ledger of its own.
- A rule that no recording confirms raises a flag, and refuses nothing.

So a refusal means that no reading fits any real game. Passing proves less: a lucky draw or a padded score can pass,
and it is the replay that keeps such a game from ranking.

For speed, a verdict passes over the first moves for as long as the engine reproduces them exactly. The tests run the
checks on those too, and require the same answer.
"""

from shared_scoring.checks.fold import check_transcript

__all__ = ["check_transcript"]
