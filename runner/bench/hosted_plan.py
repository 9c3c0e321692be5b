"""Plans hosted games by what the board holds, since a folder can be lost and a board restored or moderated."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice, zip_longest
from pathlib import Path

from runner.bench.bench import Bench, Job
from runner.bench.player_config import player_key
from runner.faults import BoardFault
from runner.session.folder import GameKey
from runner.session.hosted import HostedBoard
from runner.session.seat import GameResult
from runner.session.taking_up import HostedFiles
from shared_scoring.leaderboard.setups import identity_of, model_label
from shared_scoring.protocol.hosted import EndedGame, HostedEntry, OpenGame
from shared_scoring.transcript.schema import Model
from shared_scoring.verdict import Track


class HostedPlanner:
    """Plays each bench until the board counts its games: first those that are open, and then new ones, in turns."""

    def __init__(self, benches: Sequence[Bench]) -> None:
        assert benches[0].hosted
        self.benches, self._board = benches, benches[0].hosted
        self._files = HostedFiles(self._board, benches[0].folder)
        self._tried: set[str] = set()  # the names of the games that this command has had its turn at
        self._entries: dict[str, HostedEntry | None] = {}  # by the player's key
        self._in_play, self._has_failed = 0, False
        self.refresh()
        self._plan()

    def refresh(self) -> None:
        """Ask the board what it holds now."""
        self.open_games = self._board.open_games()  # of any entry of the key
        for bench in self.benches:
            self._refresh_entry(bench)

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
        """Return how many more games the board must count."""
        return max(0, bench.settings.runs_per_seed - self.counted(bench))

    def next_job(self, can_play: Callable[[Bench], bool]) -> Job | None:
        try:
            while job := self._next(can_play):
                if job.bench.folder.is_begun(job.key.name) or self._still_lacks_games(job.bench):
                    self._tried.add(job.key.name)
                    self._in_play += 1
                    return job
        except BoardFault as fault:  # The games in play may yet be finished.
            self.jobs.clear()
            self._has_failed = True
            self.benches[0].reporter.notice(f"No more games are dealt: {fault}")
        return None

    def record(self, job: Job, result: GameResult | None) -> None:
        self._in_play -= 1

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
        """Take the next job. Once all have been played, plan again, for as long as that has gained any games."""
        while True:
            while self.jobs:
                if can_play((job := self.jobs.popleft()).bench):
                    return job
            if self._in_play or self._has_failed or not any(map(can_play, self.benches)):
                return None
            self.refresh()
            if self._ended() <= self._planned_at:
                return None
            self._plan()

    def _plan(self) -> None:
        self._planned_at = self._ended()
        begun = take_up_games(self.benches, self._files, self.open_games)
        new = (islice(self._free_slots(bench), max(0, self._shortfall(bench))) for bench in self.benches)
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

    def _refresh_entry(self, bench: Bench) -> None:
        self._entries[bench.player.key] = entry_of(bench)

    def _shortfall(self, bench: Bench) -> int:
        entry = self.entry(bench)
        return bench.settings.runs_per_seed - (entry.counted + entry.waiting + entry.open if entry else 0)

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
