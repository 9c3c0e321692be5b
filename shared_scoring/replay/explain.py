"""The engine's own account of the move at which a replay differed."""

from shared_scoring.codec import printable
from shared_scoring.facts import facts_of
from shared_scoring.game.play import PlayedHand
from shared_scoring.replay.follow import Follower
from shared_scoring.replay.search import best_follower
from shared_scoring.transcript import Transcript
from shared_scoring.verdict import Difference


def in_words(difference: Difference) -> str:
    """What differed, and the likely cause with what to do about it."""
    return printable(difference.message)


def played_hand(transcript: Transcript, move: int) -> PlayedHand | None:
    """The hand that the engine scored for a move, with its arithmetic, if the replay gets that far and it was one."""
    if transcript.moves[move].tool != "play_hand":
        return None
    states = facts_of(transcript.states())
    best = best_follower(transcript, states)[0]
    follower = Follower(transcript, best.changed, variant=best.variant, explain=True)
    follower.follow(states, until=move + 1)
    return follower.game.last_play if follower.game and follower.last_made == move else None
