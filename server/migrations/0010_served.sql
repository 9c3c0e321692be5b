-- What providers said of a run's answers. No earlier release recorded it, so there is nothing to fill.
ALTER TABLE runs
    ADD tokens_cached       bigint,
    ADD tokens_reasoning    bigint,
    ADD served_models       text[] COLLATE "C" NOT NULL DEFAULT '{}',  -- each of the three is sorted
    ADD served_providers    text[] COLLATE "C" NOT NULL DEFAULT '{}',
    ADD served_fingerprints text[] COLLATE "C" NOT NULL DEFAULT '{}';

DROP VIEW shown_runs;
CREATE VIEW shown_runs AS
    SELECT runs.*, submitters.pseudonym AS submitter, submitters.trusted,
        vouched OR (evidence = 'replayed' AND NOT held_back AND repeats IS NULL) AS by_default
    FROM runs JOIN submitters ON submitters.id = runs.submitter_id
    WHERE NOT hidden AND NOT blocked AND set_aside IS NULL;
