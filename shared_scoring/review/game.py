"""From transcript to review: the one function that the board and `runner review` both call."""

from collections import Counter
from typing import Protocol

from shared_scoring.actions import Act, act_or_none
from shared_scoring.catalog.items import name_of
from shared_scoring.game import Game, IllegalMove
from shared_scoring.phases import GAME_OVER, HAND, SHOP
from shared_scoring.referee.engine import EngineReferee
from shared_scoring.replay.hosted import hosted_engine
from shared_scoring.replay.replayer import Replayer
from shared_scoring.replay.search import best_replayer
from shared_scoring.review.illegal import illegal_cause
from shared_scoring.review.losses import Loss, causes_of_loss, facts_of_loss
from shared_scoring.review.money import MoneyMove, money_by_ante, payment_for, spending, trade_in
from shared_scoring.review.pace import fell_behind, pace_by_ante, pace_in_words
from shared_scoring.review.plays import Weighed, review_play, weigh
from shared_scoring.review.reruns import Fork, Offer, fork_at, offers_left
from shared_scoring.review.results import (
    REVIEW_VERSION,
    IllegalMoves,
    JokerTrade,
    LeftUnused,
    LossCause,
    NotReviewed,
    PlayReview,
    Review,
    ReviewSummary,
)
from shared_scoring.score import judged_length
from shared_scoring.text.formatting import move_name, rounded
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import Move, Transcript
from shared_scoring.verdict import Outcome, Refusal
from shared_scoring.verify import verify

_LOSSES = ("lost", "stuck")
_ABANDONED = {
    "resigned": "It was resigned.",
    "expired": "It was left until it expired.",
    None: "It was recorded as lost, though its last hand did not end it.",
}


class Course(Protocol):
    """A replayed game on the engine, a move at a time."""

    game: Game

    def advance(self, index: int) -> bool:
        """Go past the next move, which has this index, and return whether it took effect."""


def review(transcript: Transcript) -> Review | NotReviewed:
    """Review a game, or say why not: only one that the engine replays to its end can be reviewed."""
    verdict = verify(transcript)
    if isinstance(verdict, Refusal):
        message = f"This game could not have happened, so it has no review ({verdict.message})"
        return NotReviewed(version=REVIEW_VERSION, reason="refused", message=message)
    if difference := verdict.difference:
        message = f"Only a replayed game has a review, and this one stops replaying at {move_name(difference.move)}"
        return NotReviewed(version=REVIEW_VERSION, reason="not_replayed", message=f"{message} ({difference.message})")
    reviewer = _Reviewer(transcript)
    for index, move in enumerate(reviewer.moves):
        reviewer.watch(index, move)
    return reviewer.result(verdict.outcome)


class _Reviewer:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript, self._course = transcript, course_of(transcript)
        self.moves = transcript.moves[: judged_length(transcript.moves)]
        self._plays: list[PlayReview] = []
        self._money: list[MoneyMove] = []
        self._trades: list[JokerTrade] = []
        self._illegal: dict[str, list[int]] = {}
        self._targets: list[float] = []  # of each play
        self._offers: list[Offer] = []
        self._shops = 0
        self._last_shop: Fork | None = None
        self._last_round: list[Fork] = []  # before each play since then
        exits = (index for index, move in enumerate(self.moves) if move.tool == "next_round" and not move.refused)
        self._forks_from = max(exits, default=0)  # copying the game is slow, and only its last round is rerun
        self._ante, self._scorings = 1, 0

    def watch(self, index: int, move: Move) -> None:
        """Go past one move, and note what it shows.

        All is read before the move, and kept if it takes effect: one that only timed out is recorded as refused.
        """
        game, act = self._course.game, act_or_none(move.tool, move.args) or Act("")
        run = game.run
        cause = illegal_cause(run, move) if move.refused else None
        money, self._ante = run.money, max(self._ante, run.ante)
        payment, trade, choice = payment_for(run, act), trade_in(run, index, act), self._choice(game, act)
        leaving, target = act.tool == "next_round" and run.phase == SHOP, run.target
        offers = offers_left(run, index) if leaving else []
        fork = fork_at(game, index) if (leaving or choice) and index >= self._forks_from else None
        made = self._course.advance(index)
        self._money.append(MoneyMove(self._ante, money, run.money, payment if made else None))
        if cause:
            self._illegal.setdefault("timed_out" if made else cause, []).append(index)
        if made:
            self._trades += [trade] if trade else []
            self._offers += offers
            if leaving:
                self._shops, self._last_shop, self._last_round = self._shops + 1, fork, []
            elif fork:
                self._last_round.append(fork)
            for each in filter(None, (self._last_shop, *self._last_round)):
                each.acts.append(act)
            if choice and game.last_play:
                self._targets.append(target)
                self._plays.append(review_play(index, choice, game.last_play, game_over=run.phase == GAME_OVER))

    def result(self, outcome: Outcome) -> Review:
        plays, unused = self._plays, self._unused()
        judgements = Counter(play.judgement for play in plays)
        judged, mistakes = len(plays) - judgements["not_judged"], sum(play.mistake for play in plays)
        illegal = (IllegalMoves(cause=cause, count=len(moves), move=moves[0]) for cause, moves in self._illegal.items())
        pace = tuple(pace_by_ante(plays, self._targets))
        bought_nothing = self._shops > 0 and all(it.payment.kind == "rerolls" for it in self._money if it.payment)
        beaten = outcome == "lost" and self._course.game.run.phase == GAME_OVER
        behind = fell_behind(pace) if beaten else None
        facts = (*pace_in_words(pace), *facts_of_loss(unused, self._shops if bought_nothing else 0))
        summary = ReviewSummary(
            lost=outcome in _LOSSES,
            plays=len(plays),
            judged=judged,
            mistakes=mistakes,
            missed_finishes=judgements["missed_finish"] + judgements["thrown_game"],
            thrown=judgements["thrown_game"] > 0,
            bounded=sum(bool(play.bounded) for play in plays),
            hands=dict(Counter(play.hand for play in plays).most_common()),
            illegal=tuple(sorted(illegal, key=lambda each: -each.count)),
            spent=spending(self._money),
            unused=unused,
            causes=self._causes_of_loss(bought_nothing) if beaten else self._other_causes(outcome),
            bought_nothing=bought_nothing,
            fell_behind=behind.ante if behind else None,
            facts=facts if beaten else (),
        )
        return Review(
            version=REVIEW_VERSION,
            outcome=outcome,
            accuracy=rounded((judged - mistakes) / judged, 4) if judged else None,
            leading_cause=summary.causes[0].code if summary.causes else None,
            summary=summary,
            plays=tuple(plays),
            pace=pace,
            money=money_by_ante(self._money),
            jokers=tuple(self._trades),
        )

    def _choice(self, game: Game, act: Act) -> Weighed | None:
        run = game.run
        if act.tool != "play_hand" or run.phase != HAND:
            return None
        try:
            cards = game.selection(act.cards)
        except IllegalMove:
            return None
        choice = weigh(run, tuple(map(run.hand.index, cards)), self._scorings)
        self._scorings += choice.scorings
        return choice

    def _unused(self) -> LeftUnused:
        run = self._course.game.run
        return LeftUnused(
            money=run.money,
            discards=run.round.discards_left,
            consumables=tuple(name_of(card.key) for card in run.consumables),
            joker_slots=max(0, run.joker_room),
            consumable_slots=max(0, run.consumable_room),
        )

    def _causes_of_loss(self, bought_nothing: bool) -> tuple[LossCause, ...]:
        run = self._course.game.run
        return causes_of_loss(Loss(run, self._plays, self._last_round, self._last_shop, self._offers, bought_nothing))

    def _other_causes(self, outcome: Outcome) -> tuple[LossCause, ...]:
        moves, abandoned = self.moves, self._transcript.abandoned
        if outcome not in _LOSSES:
            return ()
        last = len(moves) - 1 if moves else None
        if abandoned or outcome == "lost":
            return (LossCause(code="abandoned", move=last, message=_ABANDONED[abandoned]),)
        return (LossCause(code="stuck", move=last, message="It ended on moves that were illegal or changed nothing."),)


def course_of(transcript: Transcript) -> Course:
    """Set a game that replays at its start."""
    return _Hosted(transcript) if transcript.config.game == "hosted" else _Replayed(transcript)


class _Replayed:
    """A game's course under the reading that the verdict found: its switches, stale payouts and time-outs."""

    def __init__(self, transcript: Transcript) -> None:
        self._states = facts_of(transcript.states())
        best = best_replayer(transcript, self._states)[0]
        self._replayer = Replayer(transcript, best.changed, variant=best.variant, explain=True)
        self._replayer.follow(self._states, until=0)
        assert self._replayer.game
        self.game = self._replayer.game

    def advance(self, index: int) -> bool:
        if difference := self._replayer.follow(self._states, until=index + 1):
            raise RuntimeError(f"the review left the replay's course at move {index}: {difference.message}")
        return self._replayer.last_made == index


class _Hosted:
    def __init__(self, transcript: Transcript) -> None:
        config, self._moves = transcript.config, transcript.moves
        self.game = Game(
            config.seed, config.deck, config.stake, version=hosted_engine(config), keyed=True, explain=True
        )
        self._referee = EngineReferee(self.game)

    def advance(self, index: int) -> bool:
        move = self._moves[index]
        if not move.refused:
            self._referee.move(move.tool, move.args)
        return not move.refused
