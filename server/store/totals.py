"""The sums that a leaderboard is made from."""

from collections.abc import Sequence

import msgspec

from server.store.database import Database
from server.store.records import Totals, View
from shared_scoring.verdict import SCORED_OUTCOMES, Track

# A view's runs, and which of them count: `shared_scoring.ranking.counts` in SQL. `parameters` gives $1 to $8.
IN_VIEW = """(
    SELECT *, outcome = ANY($7) AS finished, outcome = ANY($7) AND ($6 OR by_default) AS counts FROM shown_runs
    WHERE (game, deck, stake, target_ante) = ($1, $2, $3, $4) AND official = ANY($5) AND (trusted OR NOT $8)
) AS in_view"""

_TOTALS = f"""
    SELECT model_id, effort, seed, submitter, trusted,
        min(number) AS first_number,
        (SELECT model_name FROM runs WHERE runs.number = min(shown.number)) AS first_name,
        count(*) AS attempts,
        count(*) FILTER (WHERE NOT finished) AS incomplete,
        count(*) FILTER (WHERE finished AND NOT counted AND evidence <> 'replayed') AS not_replayed,
        count(*) FILTER (WHERE counted) AS runs,
        count(*) FILTER (WHERE counted AND outcome = 'won') AS won,
        coalesce(sum(score) FILTER (WHERE counted), 0) AS total,
        coalesce(sum(score * score) FILTER (WHERE counted), 0) AS score_squares,
        coalesce(sum(max_ante::float8) FILTER (WHERE counted), 0) AS antes,
        coalesce(sum(max_ante::float8 * max_ante) FILTER (WHERE counted), 0) AS ante_squares,
        max(max_ante) FILTER (WHERE counted) AS max_ante,
        coalesce(sum(final_money::float8) FILTER (WHERE counted), 0) AS money,
        coalesce(sum(actions) FILTER (WHERE counted), 0) AS actions,
        coalesce(sum(illegal_actions) FILTER (WHERE counted), 0) AS illegal_actions,
        coalesce(sum(tokens_out::float8) FILTER (WHERE counted), 0) AS tokens_out,
        count(tokens_out) FILTER (WHERE counted) AS tokens_out_known,
        coalesce(sum(cost_usd) FILTER (WHERE counted), 0) AS cost_usd,
        count(cost_usd) FILTER (WHERE counted) AS cost_usd_known,
        coalesce(sum(duration_ms) FILTER (WHERE counted), 0) AS duration_ms,
        count(duration_ms) FILTER (WHERE counted) AS duration_ms_known
    FROM (
        SELECT model_id, effort, seed, submitter, trusted, number, outcome, evidence, score, max_ante, final_money,
            actions, illegal_actions, tokens_out, cost_usd, duration_ms, finished, counts AS counted
        FROM {IN_VIEW} WHERE model_id = ANY($9)
        OFFSET 0  -- so that `counted` is worked out once a run, and not again for each sum
    ) AS shown
    GROUP BY model_id, effort, seed, submitter, trusted
"""


def parameters(view: View) -> tuple[object, ...]:
    return *msgspec.structs.astuple(view.track), view.builds, view.all_runs, sorted(SCORED_OUTCOMES), view.trusted_only


async def totals(database: Database, view: View, model_ids: Sequence[str]) -> list[Totals]:
    """These models' runs in the view, added up for each row, seed and submitter."""
    found = await database.fetch(_TOTALS, *parameters(view), model_ids)
    return [Totals(track=view.track, **row) for row in found]


async def versions(database: Database, track: Track) -> dict[str, str]:
    """For each model on the track, a value that changes whenever its sums may have."""
    query = "SELECT model_id, version::text FROM row_versions WHERE (game, deck, stake, target_ante) = ($1, $2, $3, $4)"
    return {row[0]: row[1] for row in await database.fetch(query, *msgspec.structs.astuple(track))}
