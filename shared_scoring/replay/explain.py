"""The engine's own account of the move at which a replay differed."""

from shared_scoring.facts import facts_of
from shared_scoring.game.play import Play
from shared_scoring.replay.follow import Follower
from shared_scoring.transcript import Transcript


def played_hand(transcript: Transcript, move: int) -> Play | None:
    """The hand that the engine scored for a move, with its arithmetic, if the replay gets that far and it was one."""
    if transcript.moves[move].tool != "play_hand":
        return None
    follower = Follower(transcript, explain=True)
    follower.follow(facts_of(transcript.states()), until=move + 1)
    return follower.game.last_play if follower.game and follower.last_made == move else None
