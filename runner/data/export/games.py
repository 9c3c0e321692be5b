"""The table of games: CSV with one row a game, for pandas, R or a spreadsheet."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator

from runner.data.export.export import DUPLICATE, Export
from runner.data.export.loadable import Line
from runner.data.export.sources import FoundRun, Listing, Problem
from shared_scoring.leaderboard.setups import identity_of
from shared_scoring.review import Review, review
from shared_scoring.text.formatting import CSV_BOM, kept_as_text, plain_cell
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.limits import plausible_usage
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verdict import Accepted


def game_rows(
    export: Export, source: Iterable[FoundRun | Problem], scrub: Callable[[Transcript], Transcript], submitter: str
) -> Iterator[Line]:
    """Yield a row for each game. `submitter` is whose the games are where the source does not say.

    A game that went just as an earlier one did has a row, since it was paid for, but only the first counts. A second
    file of the very same game has none.
    """
    played: set[tuple[str, str, float]] = set()
    for found, verdict in export.runs(source):
        listing, record = found.listing or Listing.of(verdict, submitter), found.transcript.run_record
        if (game := (listing.id, record.game_id, record.ts)) in played:
            export.left_out[DUPLICATE] += 1
            continue
        counted = listing.counts and listing.id not in export.exported
        played.add(game)
        export.exported.add(listing.id)
        export.line_count += 1
        yield _row(scrub(found.transcript), verdict, listing, counted) | _review_cells(found.transcript)


def _row(shown: Transcript, run: Accepted, listing: Listing, counted: bool) -> Line:
    """Describe a game. Its names are the scrubbed transcript's, unless a board has merged its model into another."""
    model_id, effort, setup = identity_of(shown.model, shown.code_hash)
    listed_as, tally = listing.entry.row.model_id, run.tally
    return {
        "id": listing.id,
        "name": printable(shown.model.name),
        "model": model_id if listed_as == run.model_id else printable(listed_as),
        "effort": effort,
        "setup": setup.id,
        "setup_label": setup.label,
        "entry": listing.entry.id,
        "counts": counted,
        "game": run.track.game,
        "deck": run.track.deck,
        "stake": run.track.stake,
        "target_ante": run.track.target_ante,
        "seed": run.seed,
        "score": run.score,
        "outcome": run.outcome,
        "evidence": run.evidence,
        "antes_cleared": tally.max_ante,
        "ended_by": tally.ended_by,
        "moves": tally.actions,
        "illegal_moves": tally.illegal_actions,
        "tokens_in": plausible_usage(tally.tokens_in),
        "tokens_out": plausible_usage(tally.tokens_out),
        "tokens_cached": tally.tokens_cached,
        "tokens_reasoning": tally.tokens_reasoning,
        "cost_usd": plausible_usage(tally.cost_usd),
    }


def _review_cells(transcript: Transcript) -> Line:
    made = result if isinstance(result := review(transcript), Review) else None
    return {
        "judged_plays": made and made.summary.judged,
        "mistakes": made and made.summary.mistakes,
        "accuracy": made and made.accuracy,
        "cause": made and made.leading_cause,
    }


def csv_lines(rows: Iterable[Line]) -> Iterator[bytes]:
    """Encode each row as CSV, with a header before the first. What is unknown is an empty cell."""
    for number, row in enumerate(rows):
        text = io.StringIO()
        writer = csv.writer(text)
        if not number:
            text.write(CSV_BOM)
            writer.writerow(row)
        writer.writerow(plain_cell(kept_as_text(cell) if isinstance(cell, str) else cell) for cell in row.values())
        yield text.getvalue().encode()
