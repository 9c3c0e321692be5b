"""Adds up what a player's entry has cost before this command, for `--budget`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from math import fsum
from statistics import fmean
from typing import NamedTuple

from runner.bench.bench import Bench
from runner.bench.hosted_plan import entry_of
from runner.board.hosted import HostedConnection, UnknownGame, VoidGame
from runner.faults import BoardFault, RunnerFault
from runner.session.journal import read_journal
from runner.session.ledger import Payment
from runner.session.transcript_files import UnreadableFile, read_fitted
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript


class Spending(NamedTuple):
    """What a player has cost on a track."""

    dollars: float
    is_known: bool = True  # false if it has answered, and nothing says what any answer cost


class _Game(NamedTuple):
    id: str
    answers: list[Payment]
    is_itemised: bool = True  # false if one payment stands for all its answers


def open_budget(benches: Sequence[Bench], stack: ExitStack) -> None:
    """Charge the benches' budget with their earlier costs, and keep other commands from spending the same rest."""
    for bench in benches:
        if not stack.enter_context(bench.folder.claim(bench.ledger.path.name)):
            raise RunnerFault(f"another command is playing {bench.player.name} under --budget. Wait until it ends.")
        earlier = spent_before(bench)
        bench.budget.carry_over(earlier.dollars, is_known=earlier.is_known)
    benches[0].reporter.notice(*benches[0].budget.standing())


def spent_before(bench: Bench) -> Spending:
    """Return the cost of the player's games on the track, and of the turns in its ledger.

    An answer that came with no cost is charged at the model's present prices, or else as its mean answer.
    """
    if bench.player.is_baseline:
        return Spending(0)
    ledger = bench.ledger.payments()
    games = list(_hosted_games(bench) if bench.hosted else _local_games(bench))
    turns = [payment for payment in ledger if not payment.game_id]
    answers = [*turns, *(answer for game in games if game.is_itemised for answer in game.answers)]
    costs = [_cost(bench, answer) for answer in answers]
    known = [cost for cost in costs if cost is not None]

    def total(payments: Sequence[Payment]) -> float:
        return fsum(usual if (cost := _cost(bench, each)) is None else cost for each in payments)

    usual, by_game = fmean(known or [0]), dict[str, float]()
    listed = (_Game(payment.game_id, [payment]) for payment in ledger if payment.game_id)
    for game in (*games, *listed):  # The board, a journal and the ledger may each hold the same game.
        by_game[game.id] = max(by_game.get(game.id, 0), total(game.answers))
    return Spending(total(turns) + fsum(by_game.values()), is_known=bool(known) or not costs)


def _cost(bench: Bench, payment: Payment) -> float | None:
    setup = bench.player.setup
    if payment.cost_usd is None and setup and payment.tokens_in is not None and payment.tokens_out is not None:
        from runner.players.llm.usage import priced  # slow to import

        return priced(payment.tokens_in, payment.tokens_out, setup.spec)
    return payment.cost_usd


def _hosted_games(bench: Bench) -> Iterator[_Game]:
    """Find the entry's games on the board, and the answers that are paid for but only in a journal so far."""
    assert bench.hosted
    if not (entry := entry_of(bench)):
        return
    open_ids = [game.game_id for game in bench.hosted.open_games() if game.entry_id == entry.entry_id]
    with bench.hosted.connection() as connection:
        for game_id in open_ids:
            yield _Game(game_id, _open_answers(connection, game_id))
        for game in connection.ended_games(entry.entry_id):
            if game.cost_usd is None:
                yield _Game(game.game_id, _ended_answers(connection, game.run_id))
            else:
                yield _Game(game.game_id, [Payment(game.cost_usd)], is_itemised=False)
    for _, record in bench.hosted.journalled(bench.folder):
        if record.began.game_id in open_ids:
            yield _Game(record.began.game_id, list(map(Payment.of, record.answers)))


def _open_answers(connection: HostedConnection, game_id: str) -> list[Payment]:
    answers: list[Payment] = []
    with suppress(UnknownGame, VoidGame):  # It has ended since it was listed.
        while (page := connection.moves(game_id, len(answers))) and page.moves:
            answers += (Payment.of(move.decision) for move in page.moves)
    return answers


def _ended_answers(connection: HostedConnection, run_id: str) -> list[Payment]:
    try:
        return list(map(Payment.of, decode_transcript(connection.transcript(run_id)).moves))
    except MalformedTranscript as error:
        raise BoardFault(f"the board's transcript of run {run_id} cannot be read: {error}") from None


def _local_games(bench: Bench) -> Iterator[_Game]:
    """Find the player's games on the track in the runs folder, whatever their seeds."""
    folder = bench.folder
    for name, repeat in folder.named_like(bench.player.key):
        if record := read_journal(folder.journal(name)):
            seed, game = record.began.config.seed, _Game(record.began.game_id, list(map(Payment.of, record.answers)))
        elif (path := folder.transcript(name)).exists():
            try:
                transcript = read_fitted(path).transcript
            except UnreadableFile as error:
                raise RunnerFault(f"{path}: {error}. --budget needs its cost: restore it, or move it away.") from None
            seed = transcript.config.seed
            game = _Game(transcript.run_record.game_id, list(map(Payment.of, transcript.moves)))
        else:
            continue
        if name == bench.game_key(seed, repeat).name:
            yield game
