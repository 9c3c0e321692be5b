-- The switches that a run's replay met. `server reverify` fills it for runs that are already stored.
ALTER TABLE runs ADD COLUMN rules json NOT NULL DEFAULT '{}';

DROP VIEW shown_runs;
CREATE VIEW shown_runs AS
    SELECT runs.*, submitters.pseudonym AS submitter, submitters.trusted,
        vouched OR (evidence = 'replayed' AND NOT held_back AND repeats IS NULL) AS by_default
    FROM runs JOIN submitters ON submitters.id = runs.submitter_id
    WHERE NOT hidden AND NOT blocked AND set_aside IS NULL;
