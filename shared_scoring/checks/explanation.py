"""A refusal in a player's words. A `Refusal` keeps the transcript's own notation, for programs."""

from shared_scoring.protocol.replies import Explanation
from shared_scoring.text.differences import CAUSES, in_words
from shared_scoring.verdict import Refusal

PROBLEMS: dict[str, str] = {
    "header_mismatch": "The seed, deck or stake is not the same throughout.",
    "bad_number": "A figure is one that no game can have.",
    "unknown_item": "It shows something that Balatro does not have there.",
    "bad_opening": "The first state is not how a game begins.",
    "after_end": "A move was made after the game had ended.",
    "bad_action": "A move that is not marked illegal is not one that the game understands.",
    "wrong_phase": "The game was at a screen where it could not have been, or where the move cannot be made.",
    "bad_index": "A move that is not marked illegal makes a choice of cards that cannot be made.",
    "blind_order": "The blinds do not follow each other as they must.",
    "wrong_target": "A blind has the wrong score to beat.",
    "blind_not_beaten": "A blind was passed without enough chips.",
    "round_not_over": "A round went on when it should have ended.",
    "early_loss": "The game was lost when it should have gone on.",
    "chips_changed": "The round's score changed in a way that the move cannot explain.",
    "hands_left": "The number of hands left is wrong.",
    "discards_left": "The number of discards left is wrong.",
    "hand_changed": "The cards in hand changed in a way that the move cannot explain.",
    "duplicate_card": "The same card was dealt twice in one round.",
    "money_changed": "The money changed in a way that the move cannot explain.",
    "wrong_price": "Something has the wrong price.",
    "unaffordable": "Something was bought without the money for it.",
    "no_room": "A card was taken with no free slot for it.",
    "jokers_changed": "The jokers changed in a way that the move cannot explain.",
    "consumables_changed": "The consumables changed in a way that the move cannot explain.",
    "vouchers_changed": "The vouchers changed in a way that the move cannot explain.",
    "level_changed": "A poker hand's level changed in a way that the move cannot explain.",
    "stock_changed": "What the shop or a pack offers changed in a way that the move cannot explain.",
    "refused_move_changed": "A move that is marked illegal changed the game.",
    "not_dealt": "This is not a hosted game as this board dealt it. One that was edited or renamed never counts, "
    "and one from another board counts only there.",
}


def explain(refusal: Refusal) -> Explanation:
    """Word a refusal without card codes or field names. A seed is the user's own text, so it stays as it is."""
    subject = in_words(refusal.subject)
    expected, seen = (
        text if refusal.subject.endswith("seed") else in_words(text) for text in (refusal.expected, refusal.seen)
    )
    problem = PROBLEMS[refusal.code]
    return Explanation(
        problem=f"{problem} {CAUSES[refusal.cause]}" if refusal.cause else problem,
        subject=subject,
        expected=expected,
        seen=seen,
    )
