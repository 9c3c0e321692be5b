"""A review's codes in plain words, for the runner and the board alike."""

from shared_scoring.review.results import Bound, Judgement, LossCode

CAVEAT = "A review is a diagnosis and never enters a rank: the best play now is not always the best for the run."

JUDGEMENTS: dict[Judgement, str] = {
    "beat_blind": "beat the blind",
    "best": "the best play",
    "enough": "enough for the blind, but for bad luck",
    "weaker": "left chips on the table",
    "missed_finish": "missed a finish",
    "thrown_game": "threw the game",
    "not_judged": "not judged, since cards were face down",
}

BOUNDS: dict[Bound, str] = {
    "selections": "only the most promising selections were scored",
    "chance": "expected values come from a sample of the outcomes",
}

LOSS_CAUSES: dict[LossCode, str] = {
    "abandoned": "abandoned the game",
    "stuck": "got stuck on illegal or idle moves",
    "weak_plays": "played weaker hands than it held",
    "thrown_game": "held a winning hand and played another",
    "unused_discards": "left discards unused",
    "unspent_money": "left money unspent",
    "unused_consumables": "left consumables unused",
    "outscored": "was outscored with no plain fault",
}

ILLEGAL_CAUSES = {
    "no_move": "no move in the answer",
    "unknown_tool": "an action that does not exist",
    "bad_arguments": "malformed arguments",
    "wrong_phase": "an action of another phase",
    "bad_index": "a card that is not there",
    "bad_selection": "a wrong choice of cards",
    "no_discards": "no discards left",
    "no_money": "not enough money",
    "no_room": "no free slot",
    "not_allowed": "against another rule",
    "timed_out": "timed out, but took effect",
    "other": "refused for another reason",
}
