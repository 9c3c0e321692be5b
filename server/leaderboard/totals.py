"""A view's runs, added up in SQL into the `Totals` from which the table is made.

This is `table.run_totals` for many runs at once, which keeps a large board quick. A property test holds the two equal.
"""

from collections.abc import Sequence

import asyncpg
import msgspec

from server.db.pool import Database
from server.runs.records import View
from shared_scoring.leaderboard.names import name_in_row
from shared_scoring.leaderboard.ranking import RANKED_GAMES, Cell
from shared_scoring.leaderboard.table import ABANDONED, Names, Sums, Totals
from shared_scoring.verdict import SCORED_OUTCOMES, Track

# A view's runs, and which of them count: `ranking.counts` in SQL. `parameters` gives $1 to $8.
IN_VIEW = """(
    SELECT *, outcome = ANY($7) AS finished,
        outcome = ANY($7) AND NOT waiting AND NOT withdrawn AND ($6 OR by_default OR game = 'hosted') AS counts
    FROM shown_runs
    WHERE (game, deck, stake, target_ante) = ($1, $2, $3, $4) AND official = ANY($5) AND (trusted OR NOT $8)
) AS in_view"""

# It has a column for each field of `Sums`.
_SUMS = f"""
    SELECT model_id, effort, seed, setup, submitter, trusted,
        coalesce(min(number) FILTER (WHERE counted), min(number)) AS first_number,
        min(number) FILTER (WHERE signed) AS first_signed,
        {{counted_at}} AS counted_at,
        count(*) FILTER (WHERE counted AND abandoned) AS abandoned,
        min(since) FILTER (WHERE counted AND abandoned) AS abandoned_at,
        coalesce(max(led) FILTER (WHERE counted), 0) AS led,
        array_agg(id) FILTER (WHERE counted AND model_id = ANY($10)) AS run_ids,
        count(*) AS attempts,
        count(*) FILTER (WHERE NOT finished) AS incomplete,
        count(*) FILTER (WHERE kept AND NOT counted AND NOT waiting AND evidence <> 'replayed') AS not_replayed,
        count(*) FILTER (WHERE kept AND waiting) AS waiting,
        count(*) FILTER (WHERE withdrawn) AS withdrawn,
        count(*) FILTER (WHERE withdrawn AND finished) AS withdrawn_completed,
        coalesce(sum(score) FILTER (WHERE withdrawn AND finished), 0) AS withdrawn_total,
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
        count(duration_ms) FILTER (WHERE counted) AS duration_ms_known,
        min(first_served) FILTER (WHERE counted) AS first_served,
        max(last_served) FILTER (WHERE counted) AS last_served
    FROM (
        SELECT model_id, effort, {{seed}} AS seed, setup, submitter, trusted, number, outcome, evidence, score,
            max_ante, final_money, actions, illegal_actions, tokens_out, cost_usd, duration_ms, finished, waiting,
            first_served, last_served, id, led, withdrawn, finished AND NOT withdrawn AS kept,
            game = 'hosted' AND outcome = 'stuck' AND EXISTS (
                SELECT FROM json_array_elements(flags) AS flag WHERE flag ->> 'code' = ANY($11)
            ) AS abandoned,
            counts AS counted, handle IS NOT NULL AS signed,
            date_part('epoch', coalesce(counts_since, received_at)) AS since
        FROM {IN_VIEW} WHERE model_id = ANY($9)
        OFFSET 0  -- so that `counted` is worked out once a run, and not again for each sum
    ) AS shown
    GROUP BY model_id, effort, seed, setup, submitter, trusted
"""
# The order is fixed so that every replica adds the same numbers up alike.
_TOTALS = f"""
    SELECT sums.*, first.*, (SELECT handle FROM runs WHERE number = first_signed) AS signed_handle
    FROM ({_SUMS}) AS sums,
        LATERAL (
            SELECT own_model_id, model_name, setup_label, handle FROM runs WHERE number = first_number OFFSET 0
        ) AS first
    ORDER BY first_number
"""
_BY_SEED = _TOTALS.format(seed="seed", counted_at="array_remove(ARRAY[min(since) FILTER (WHERE counted)], NULL)")
_HOSTED = _TOTALS.format(
    seed="''::text",
    counted_at=f"""coalesce(
        (array_agg(since ORDER BY since) FILTER (WHERE counted AND NOT abandoned))[:{RANKED_GAMES}], '{{}}'
    )""",
)


def parameters(view: View) -> tuple[object, ...]:
    """Return the arguments of `IN_VIEW`."""
    return *msgspec.structs.astuple(view.track), view.builds, view.all_runs, sorted(SCORED_OUTCOMES), view.trusted_only


async def totals(database: Database, view: View, model_ids: Sequence[str], checked: Sequence[str] = ()) -> list[Totals]:
    """Add up these models' runs in the view, for each row, setup, submitter and, unless they are hosted, seed.

    Only the `checked` models' totals list their runs' ids.
    """
    query = _HOSTED if view.track.game == "hosted" else _BY_SEED
    found = await database.fetch(query, *parameters(view), model_ids, checked, ABANDONED)
    return [_read_totals(view.track, row) for row in found]


async def versions(database: Database, track: Track) -> dict[str, str]:
    """Return, for each model on the track, a value that changes whenever its sums may have."""
    query = "SELECT model_id, version::text FROM row_versions WHERE (game, deck, stake, target_ante) = ($1, $2, $3, $4)"
    return {row[0]: row[1] for row in await database.fetch(query, *msgspec.structs.astuple(track))}


def _read_totals(track: Track, row: asyncpg.Record) -> Totals:
    name = name_in_row(row["model_name"], row["own_model_id"], row["model_id"])
    return Totals(
        cell=Cell(track=track, **{name: row[name] for name in Cell.__struct_fields__ if name != "track"}),
        sums=Sums(*(row[name] for name in Sums.__struct_fields__)),
        names=Names(row["first_number"], name, row["setup_label"], row["handle"]),
        signed=(row["first_signed"], row["signed_handle"]) if row["signed_handle"] else None,
        max_ante=row["max_ante"],
        served=[name for name in (row["first_served"], row["last_served"]) if name],
        run_ids=row["run_ids"] or (),
    )
