-- Whether a run is its submitter's first of an entry, for the daily allowance. Being stable, it does not see the run
-- that its caller is inserting. A plan made on a new board would read every run, and would be kept as the board grew.
CREATE FUNCTION is_new_entry(text, text, text, integer, text, text, text, bigint) RETURNS boolean
LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
BEGIN
    RETURN NOT EXISTS (
        SELECT FROM runs
        WHERE (game, deck, stake, target_ante, model_id, effort, setup, submitter_id) = ($1, $2, $3, $4, $5, $6, $7, $8)
    );
END
$$;
