"""The leaderboard of a runs folder: its transcripts judged and ranked as a board would, and its entries by name."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, groupby
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from runner.session.transcript_files import UnreadableFile, read_fitted
from shared_scoring.leaderboard.duplicates import (
    Candidate,
    MoveFingerprint,
    find_duplicates,
    fingerprint_of,
    repeat_flag,
)
from shared_scoring.leaderboard.names import row_name
from shared_scoring.leaderboard.ranking import TRUSTED, Cell, EntryKey, Standing, counts
from shared_scoring.leaderboard.table import Entry, Names, Row, Table, is_abandoned, ranked, run_totals
from shared_scoring.system.code_hash import load_releases
from shared_scoring.text.formatting import model_label
from shared_scoring.transcript.codec import printable
from shared_scoring.verdict import Accepted, Refusal
from shared_scoring.verify import verify


class JudgedFiles(NamedTuple):
    """Each file's verdict, or why it has none."""

    verdicts: dict[Path, Accepted | str]
    names: dict[str, str]  # what each run calls its model, by run hash


class LocalEntry(NamedTuple):
    """An entry of the table, and what only a local leaderboard says of it."""

    standing: Standing
    row: Row
    names: list[str]  # that its runs give their model
    identical: int  # further games with the run hash of one of its runs
    served: Counter[str]  # its counted games, by the model that served them
    name: str = ""  # its preset's, with its effort where that name alone does not tell it apart
    mark: str = ""  # such as [1], where another player on its track has the same name

    @property
    def label(self) -> str:
        """What every table calls it. No other player on its track has the same label."""
        return f"{self.name} {self.mark}" if self.mark else self.name


class _Played(NamedTuple):
    ts: float
    path: Path
    run: Accepted
    fingerprint: MoveFingerprint | None


def judge_files(paths: Iterable[Path]) -> Iterator[tuple[Path, Accepted | str]]:
    """Yield each file with its verdict, or with why it has none."""
    yield from judge_with_names(paths).verdicts.items()


def judge_with_names(paths: Iterable[Path]) -> JudgedFiles:
    """Verify each file. A game that repeats one that was played earlier is held back."""
    releases, judged, games = load_releases(), JudgedFiles({}, {}), []
    for path in paths:
        try:
            transcript = read_fitted(path).transcript
        except UnreadableFile as error:
            judged.verdicts[path] = f"unreadable: {error}"
            continue
        verdict = verify(transcript, releases)
        judged.verdicts[path] = f"refused: {verdict.message}" if isinstance(verdict, Refusal) else verdict
        if isinstance(verdict, Accepted):
            judged.names.setdefault(verdict.run_hash, printable(transcript.model.name))
            games.append(_Played(transcript.run_record.ts, path, verdict, fingerprint_of(transcript, verdict.outcome)))
    judged.verdicts.update(_near_duplicates(games))
    return judged


def _near_duplicates(games: list[_Played]) -> Iterator[tuple[Path, Accepted]]:
    """Yield the games that repeat another, held back. Of identical games a board keeps the first, so that decides."""
    firsts: dict[str, _Played] = {}
    for game in sorted(games, key=lambda game: (game.ts, game.path)):
        firsts.setdefault(game.run.run_hash, game)
    originals = find_duplicates(
        Candidate(place, run_hash, run_hash, game.fingerprint, counts=counts(game.run))
        for place, (run_hash, game) in enumerate(firsts.items())
    )
    for _, path, run, _ in games:
        if original := originals.get(run.run_hash):
            flag = repeat_flag(printable(firsts[original].path.name))
            yield path, replace(run, held_back=True, flags=(*run.flags, flag))


def distinct_runs(verdicts: Iterable[Accepted]) -> list[tuple[Accepted, int]]:
    """Return each run, and how many of the games it is. A board stores identical games once."""
    games = list(verdicts)
    copies = Counter(game.run_hash for game in games)
    return [(run, copies[run.run_hash]) for run in {game.run_hash: game for game in games}.values()]


def cell_of(run: Accepted, submitter: str) -> Cell:
    """Return a run's score, and the entry that it is in."""
    return Cell(
        track=run.track,
        model_id=run.model_id,
        effort=run.effort,
        seed=run.seed,
        setup=run.setup.id,
        submitter=submitter,
        total=run.score,
    )


def rank(
    verdicts: Iterable[Accepted], names: Mapping[str, str] | None = None, *, all_runs: bool = False, submitter: str = ""
) -> list[LocalEntry]:
    """Return the entries in the leaderboard's order. Each has a rank, so that a user can compare their own setups.

    `names` is what each run calls its model, by run hash. Without it, a model goes by its id. `submitter` is the
    user's pseudonym on a board, with which the entries have the ids that they have there.
    """
    table = Table()
    called: defaultdict[EntryKey, dict[str, None]] = defaultdict(dict)
    served: defaultdict[EntryKey, Counter[str]] = defaultdict(Counter)
    identical = Counter[EntryKey]()
    for place, (run, games) in enumerate(distinct_runs(verdicts)):
        cell = cell_of(run, submitter)
        name, counted = names[run.run_hash] if names else run.model_id, counts(run, all_runs=all_runs)
        left = is_abandoned(flag.code for flag in run.flags)
        totals = run_totals(cell, Names(place, name, run.setup.label), run, run.tally, counted=counted, abandoned=left)
        table.add(totals)
        called[cell.entry][name] = None
        served[cell.entry].update(totals.served)
        identical[cell.entry] += games - 1
    entries = (
        LocalEntry(standing, row, list(called[standing.entry]), identical[standing.entry], served[standing.entry])
        for standing, row in ranked(entry for own in table.rows() for entry in own)
    )
    return [entry for _, own in groupby(entries, lambda one: one.standing.row.track) for entry in _labelled(list(own))]


def _labelled(entries: list[LocalEntry]) -> list[LocalEntry]:
    """Name a track's entries by their presets. Players of one name are told apart by effort, and then by a mark."""

    def sharing_a_name(named: list[LocalEntry]) -> list[bool]:
        players = Counter(name for name, _ in {(row_name(entry.name), _player(entry)) for entry in named})
        return [players[row_name(entry.name)] > 1 for entry in named]

    named = [entry._replace(name=entry.row.model.strip() or entry.row.model_id) for entry in entries]
    named = [
        entry._replace(name=model_label(entry.name, entry.row.effort))
        if shared or row_name(entry.name) == entry.row.model_id
        else entry
        for entry, shared in zip(named, sharing_a_name(named), strict=True)
    ]
    marks: dict[object, str] = {}
    return [
        entry._replace(mark=marks.setdefault(_player(entry), f"[{len(marks) + 1}]")) if shared else entry
        for entry, shared in zip(named, sharing_a_name(named), strict=True)
    ]


def reranked(entries: Sequence[LocalEntry]) -> list[LocalEntry]:
    """Rank some of the entries among themselves. They keep their labels."""
    by_key = {entry.standing.entry: entry for entry in entries}
    places = ranked(Entry(entry.standing, entry.row) for entry in entries)
    return [by_key[standing.entry]._replace(standing=standing, row=row) for standing, row in places]


def local_entries(judged: JudgedFiles, *, all_runs: bool, submitter: str = "") -> list[LocalEntry]:
    """Rank the files that were accepted."""
    accepted = (verdict for verdict in judged.verdicts.values() if isinstance(verdict, Accepted))
    return rank(accepted, judged.names, all_runs=all_runs, submitter=submitter)


# In the order in which they are tried, so that no model's name can capture another's id. A board gives a trusted
# user's entry the second id. A preset that is named by its own id comes before the model's other presets.
_SPELLINGS: tuple[Callable[[LocalEntry], list[str]], ...] = (
    lambda entry: [entry.row.entry_id, replace(entry.standing.entry, submitter=TRUSTED).id],
    lambda entry: [name for name in entry.names if row_name(name) == entry.row.model_id],
    lambda entry: [entry.row.model_id],
    lambda entry: [*entry.names, entry.label],
    lambda entry: [entry.row.model_id.rpartition("/")[2]],
)


def entries_called(name: str, entries: Sequence[LocalEntry]) -> list[LocalEntry]:
    """Return the entries of this name. `NAME (EFFORT)` is one effort of a model, and `NAME` is all of them."""
    found = ([entry for entry in entries if _is_spelt(name, entry, spellings)] for spellings in _SPELLINGS)
    return next(filter(None, found), [])


def answers_to(name: str, entry: LocalEntry) -> bool:
    """Say whether this is any of an entry's names. A model's id fits all of its presets."""
    return any(_is_spelt(name, entry, spellings) for spellings in _SPELLINGS)


def _is_spelt(name: str, entry: LocalEntry, spellings: Callable[[LocalEntry], list[str]]) -> bool:
    return any(row_name(name) in (own, model_label(own, entry.row.effort)) for own in map(row_name, spellings(entry)))


def by_player(entries: Iterable[LocalEntry]) -> list[list[LocalEntry]]:
    """Group entries by track, model, effort and setup. A player has one on the ranked seeds and one on the others."""
    players: defaultdict[object, list[LocalEntry]] = defaultdict(list)
    for entry in entries:
        players[_player(entry)].append(entry)
    return list(players.values())


def on_common_tracks(sides: Sequence[Sequence[LocalEntry]]) -> list[list[list[LocalEntry]]]:
    """Return each side's entries, for every track that all the sides have played."""
    tracks = dict.fromkeys(entry.standing.row.track for entry in sides[0])
    found = ([[entry for entry in side if entry.standing.row.track == track] for side in sides] for track in tracks)
    return [own for own in found if all(own)]


def told_apart(sides: Sequence[Sequence[LocalEntry]]) -> list[list[LocalEntry]]:
    """Take from each side the players that another side alone can mean, since none is compared with itself."""
    only = [_player(side[0]) if len(by_player(side)) == 1 else None for side in sides]
    return [
        [entry for entry in side if _player(entry) not in (*only[:place], *only[place + 1 :])]
        for place, side in enumerate(sides)
    ]


def on_shared_seeds(players: Sequence[Sequence[LocalEntry]]) -> list[LocalEntry]:
    """Choose an entry of each player. As on the site, other seeds are used if only those overlap."""
    ranked_first = [min(own, key=lambda entry: entry.standing.row.other_seeds) for own in players]
    others_first = [max(own, key=lambda entry: entry.standing.row.other_seeds) for own in players]

    def overlaps(chosen: list[LocalEntry]) -> int:
        seeds = [entry.standing.seed_means.keys() for entry in chosen]
        return sum(bool(one & two) for one, two in combinations(seeds, 2))

    return max(ranked_first, others_first, key=overlaps)


def _player(entry: LocalEntry) -> object:
    row = entry.standing.row
    return row.track, row.model_id, row.effort, entry.standing.setup
