"""What each outcome means, for the pages that explain one."""

from shared_scoring.score import STUCK_ILLEGAL, STUCK_UNCHANGED
from shared_scoring.verdict import Outcome

OUTCOMES: dict[Outcome, str] = {
    "won": "It passed the target ante.",
    "lost": "It missed a blind's target.",
    "stuck": (
        f"It made {STUCK_ILLEGAL} illegal moves in a row, or {STUCK_UNCHANGED} that changed nothing, "
        "or it was given up, as a hosted game is when it is resigned or expires."
    ),
    "cap": "Its runner stopped it at a limit.",
    "error": "It was cut short, as by a failure of the provider or the game.",
}
