"""Plans hosted games by what the board holds, since a folder can be lost and a board restored or moderated."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice, zip_longest
from pathlib import Path
from statistics import fmean

from runner.bench.bench import Bench, Job
from runner.bench.player_config import player_key
from runner.bench.study.goals import Goal
from runner.faults import BoardFault
from runner.session.folder import GameKey
from runner.session.hosted import HostedBoard
from runner.session.seat import GameResult
from runner.session.taking_up import HostedFiles
from runner.terminal.verdict_lines import dollars
from shared_scoring.leaderboard.ranking import games_to_rank
from shared_scoring.leaderboard.setups import identity_of, model_label
from shared_scoring.protocol.hosted import EndedGame, HostedEntry, OpenGame
from shared_scoring.text.formatting import counted
from shared_scoring.transcript.schema import Model
from shared_scoring.verdict import Track


class HostedPlanner:
    """Plays each bench until the board counts its games: first those that are open, and then new ones, in turns.

    With a `goal`, the numbers of games follow from the board's scores, and are worked out again as games end.
    """

    def __init__(self, benches: Sequence[Bench], goal: Goal | None = None) -> None:
        assert benches[0].hosted
        self.benches, self.goal, self._board = benches, goal, benches[0].hosted
        self._files = HostedFiles(self._board, benches[0].folder)
        self._tried: set[str] = set()  # the names of the games that this command has had its turn at
        self._entries: dict[str, HostedEntry | None] = {}  # by the player's key
        self._scores: dict[str, tuple[HostedEntry | None, list[float]]] = {}  # with the entry when they were read
        self._hindrances: dict[str, str] = {}  # why a player's last game was paused, or not dealt
        self._last_costs: dict[str, float] = {}  # of each player's last game, which its entry may not show yet
        self._in_play: dict[str, Job] = {}  # by name
        self._has_news = False  # a game has ended since the board was last asked
        self._fault: BoardFault | None = None
        self.refresh()
        self._plan()

    def refresh(self) -> None:
        """Ask the board what it holds now."""
        self.open_games = self._board.open_games()  # of any entry of the key
        for bench in self.benches:
            self._refresh_entry(bench)
        self.scores = list(map(self._counted_scores, self.benches)) if self.goal else []
        if self.goal:
            targets = list(map(max, self.goal.targets(self.scores), map(self._least_target, self.benches)))
        else:
            targets = [bench.settings.runs_per_seed for bench in self.benches]
        self._targets = {bench.player.key: games for bench, games in zip(self.benches, targets, strict=True)}

    @property
    def is_answered(self) -> bool:
        """Whether the board counts all the games that are needed."""
        return not any(map(self.missing, self.benches))

    @property
    def is_complete(self) -> bool:
        """Whether nothing is left to play. A study must also finish the games that were in play at its answer."""
        return self.is_answered and not (self.goal and any(map(self._open, self.benches)))

    def reasons_to_stop(self) -> dict[str, list[str]]:
        """Say why the work that is left was not done, with the names of the players that each reason holds for.

        Without a goal only the budget's are given, since a game's fault is shown as it happens.
        """
        reasons: dict[str, list[str]] = {}
        for bench in self.benches:
            still_open = self._open(bench)
            reason = bench.budget.reason_to_stop() or self._hindrances.get(bench.player.key)
            if self.goal and not reason:
                otherwise = f"{counted(still_open, 'game')} still open" if still_open else "games are missing"
                reason = str(self._fault or otherwise)
            if reason and (self.missing(bench) or still_open):
                reasons.setdefault(reason, []).append(bench.player.name)
        return reasons

    def entry(self, bench: Bench) -> HostedEntry | None:
        """Return the bench's entry as the board last gave it, or None if it has none yet."""
        return self._entries[bench.player.key]

    def ended_games(self, bench: Bench) -> list[EndedGame]:
        """Ask the board for the ended games of the bench's entry, in the order dealt."""
        if not (entry := self.entry(bench)):
            return []
        with self._board.connection() as connection:
            return connection.ended_games(entry.entry_id)

    def counted(self, bench: Bench) -> int:
        """Return how many of the bench's games the board counts."""
        entry = self.entry(bench)
        return entry.counted if entry else 0

    def missing(self, bench: Bench) -> int:
        """Return how many more games the board must count, as far as is known."""
        return max(0, self.target(bench) - self.counted(bench))

    def target(self, bench: Bench) -> int:
        """Return how many games the bench is to have. A goal may raise that once they are played."""
        return self._targets[bench.player.key]

    def next_job(self, can_play: Callable[[Bench], bool]) -> Job | None:
        try:
            while job := self._next(can_play):
                bench, name = job.bench, job.key.name
                if bench.folder.is_begun(name) or self._may_deal(bench):
                    self._tried.add(name)
                    self._in_play[name] = job
                    return job
        except BoardFault as fault:  # The games in play may yet be finished.
            self.jobs.clear()
            self._fault = fault
            self.benches[0].reporter.notice(f"No more games are dealt: {fault}")
        return None

    def record(self, job: Job, result: GameResult | None) -> None:
        del self._in_play[job.key.name]
        if result and result.ending.finished:
            self._has_news = True
            if result.transcript:
                self._last_costs[job.bench.player.key] = result.transcript.run_record.cost_usd
        elif result and self.goal:
            self._hindrances[job.bench.player.key] = result.ending.reason or result.ending.outcome

    def save_transcripts(self) -> list[Path]:
        """Fetch the benches' ended games that the folder lacks, and return the paths of all in the order dealt."""
        held, ids = self._files.transcripts().keys() | self._files.journals().keys(), []
        for bench in self.benches:
            for game in self.ended_games(bench):
                ids.append(game.game_id)
                if game.game_id not in held:
                    self._files.fetch(game.run_id, bench.game_key(self._board.series))
        paths = self._files.transcripts()
        return [paths[game_id] for game_id in ids if game_id in paths]

    def _next(self, can_play: Callable[[Bench], bool]) -> Job | None:
        """Take the next job. Once all are taken, plan again, for as long as that has gained any games."""
        while True:
            while self.jobs:
                if can_play((job := self.jobs.popleft()).bench):
                    return job
            must_wait = self._in_play and not (self.goal and self._has_news)
            if must_wait or self._fault or not any(map(can_play, self.benches)):
                return None
            # These are listed before the board is asked, so that a deal in between is counted twice and not missed.
            undealt = [bench for bench, key in self._in_play.values() if not bench.folder.is_used(key.name)]
            self._has_news = False
            self.refresh()
            if self._ended() <= self._planned_at:
                return None
            self._plan(undealt)

    def _plan(self, undealt: Sequence[Bench] = ()) -> None:
        """Queue the jobs. Open games are taken up only between others, as one just dealt may have no journal yet."""
        begun = []
        if not self._in_play:
            self._planned_at = self._ended()
            begun = take_up_games(self.benches, self._files, self.open_games)
        new = (
            islice(self._free_slots(bench), max(0, self._shortfall(bench) - sum(each is bench for each in undealt)))
            for bench in self.benches
        )
        in_turns = (job for turn in zip_longest(*new) for job in turn if job)
        self.jobs = deque(job for job in (*begun, *in_turns) if job.key.name not in self._tried)

    def _free_slots(self, bench: Bench) -> Iterator[Job]:
        for repeat in count():
            key = bench.game_key(self._board.series, repeat)
            if not (bench.folder.is_used(key.name) or key.name in self._tried):
                yield Job(bench, key)

    def _still_lacks_games(self, bench: Bench) -> bool:
        """Ask the board just before a deal, since another runner may be playing for the same entry."""
        self._refresh_entry(bench)
        return self._shortfall(bench) > 0

    def _may_deal(self, bench: Bench) -> bool:
        """Check the budget before the board too, since hundreds of queued games may be beyond it."""
        return self._can_afford(bench) and self._still_lacks_games(bench) and self._can_afford(bench)

    def _can_afford(self, bench: Bench) -> bool:
        """Whether --budget should last for another game and those in play. One left open would expire, and count."""
        usual = self._usual_cost(bench)
        if bench.budget.left >= usual + sum(self._usual_cost(job.bench) for job in self._in_play.values()):
            return True
        self._hindrances[bench.player.key] = f"--budget has too little left for a game of about {dollars(usual)}"
        return False

    def _usual_cost(self, bench: Bench) -> float:
        """Return what a game should cost. A model that has ended none is taken to cost the mean of the others."""
        if (own := self._known_cost(bench)) is not None or bench.player.is_baseline:
            return own or 0
        return fmean([cost for cost in map(self._known_cost, self.benches) if cost] or [0])

    def _known_cost(self, bench: Bench) -> float | None:
        entry = self.entry(bench)
        mean = entry.row.avg_cost_usd if entry and entry.row else None
        return self._last_costs.get(bench.player.key) if mean is None else mean

    def _least_target(self, bench: Bench) -> int:
        """Return the fewest games that a study plays, which is enough for a rank.

        Resigned and expired games are not made up for if they are the majority: such a player could be paid for ever.
        """
        entry = self.entry(bench)
        abandoned = entry.row.abandoned if entry and entry.row else 0
        return games_to_rank(abandoned if 2 * abandoned <= self.counted(bench) else 0)

    def _counted_scores(self, bench: Bench) -> list[float]:
        key, entry = bench.player.key, self.entry(bench)
        if key not in self._scores or self._scores[key][0] != entry:
            games = self.ended_games(bench)[: self.counted(bench)]  # More may have ended since the entry was read.
            self._scores[key] = entry, [game.score for game in games if game.counted]
        return self._scores[key][1]

    def _open(self, bench: Bench) -> int:
        entry = self.entry(bench)
        return entry.open if entry else 0

    def _refresh_entry(self, bench: Bench) -> None:
        self._entries[bench.player.key] = entry_of(bench)

    def _shortfall(self, bench: Bench) -> int:
        entry = self.entry(bench)
        return self.target(bench) - (entry.counted + entry.waiting + entry.open if entry else 0)

    def _ended(self) -> int:
        return sum(entry.counted + entry.waiting for entry in map(self.entry, self.benches) if entry)


def entry_of(bench: Bench) -> HostedEntry | None:
    """Ask the board for the entry that a hosted bench's games go to. There is none before its first deal."""
    assert bench.hosted
    with bench.hosted.connection() as connection:
        entries = connection.entries(model_label(bench.player.model))
    return next((entry for entry in entries if _is_entry_of(bench, entry)), None)


def take_up_games(benches: Sequence[Bench], files: HostedFiles, open_games: Sequence[OpenGame]) -> list[Job]:
    """Return the benches' begun games, each with a journal: those open on the board, and those paused here."""
    board = benches[0].hosted
    assert board
    for bench in benches:
        files.forget_unanswered_deals(bench.game_key(board.series))
    for game in open_games:
        if _bench_for(benches, game.model, game.code_hash, _track(game)):
            files.take_up(game.game_id, first_slot(board, game))
    jobs = {}
    for key, began in sorted(files.journals().values(), key=lambda journal: journal[1].ts):
        if owner := _bench_for(benches, began.model, began.build.code_hash, key.track):
            own = owner.game_key(board.series, key.repeat)
            jobs[key.name] = Job(owner, own if own.name == key.name else replace(own, kept_as=key.name))
    for bench in benches:  # A damaged journal is reported by playing it.
        for key in bench.folder.unfinished_repeats(bench.game_key(board.series)):
            if bench.folder.journal(key.name).exists():
                jobs.setdefault(key.name, Job(bench, key))
    return list(jobs.values())


def first_slot(board: HostedBoard, game: OpenGame) -> GameKey:
    """Return the first repeat of the player that an open game was dealt to."""
    return GameKey(player_key(game.model, game.code_hash), _track(game), board.series, 0)


def _bench_for(benches: Sequence[Bench], model: Model, code_hash: str, track: Track) -> Bench | None:
    """Find who goes on with a game: its entry's player, or else the preset that began it under another setup."""
    on_track, key = [bench for bench in benches if bench.track == track], player_key(model, code_hash)
    owners = [bench for bench in on_track if bench.player.key == key]
    return next(iter(owners or [bench for bench in on_track if bench.player.began(model)]), None)


def _track(item: OpenGame | HostedEntry) -> Track:
    return Track("hosted", item.config.deck, item.config.stake, item.config.target_ante)


def _is_entry_of(bench: Bench, entry: HostedEntry) -> bool:
    _, effort, setup = identity_of(bench.player.model, bench.player.build.code_hash)
    return (entry.effort, entry.setup_id, _track(entry)) == (effort, setup.id, bench.track)
