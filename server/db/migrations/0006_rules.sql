-- The switches that a run's replay met. `server reverify` fills it for runs that are already stored.
ALTER TABLE runs ADD COLUMN rules json NOT NULL DEFAULT '{}';

-- The id of the run whose hash this one came to share, for which `server reverify` has set it aside.
ALTER TABLE runs ADD COLUMN same_game_as text;
UPDATE runs SET same_game_as = substring(set_aside FROM '^the same game as run (.+)$') WHERE set_aside IS NOT NULL;

-- `shared_scoring.releases.is_official`, by the board's own list.
CREATE FUNCTION is_official(eval_version text, code_hash text, client_score_agrees boolean) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT client_score_agrees
        AND EXISTS (SELECT FROM releases WHERE version = eval_version AND hash = code_hash AND NOT revoked)
$$;

CREATE OR REPLACE FUNCTION tag_official() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.official := is_official(NEW.eval_version, NEW.code_hash, NEW.client_score_agrees);
    RETURN NEW;
END $$;

DROP VIEW shown_runs;
CREATE VIEW shown_runs AS
    SELECT runs.*, submitters.pseudonym AS submitter, submitters.trusted,
        vouched OR (evidence = 'replayed' AND NOT held_back AND repeats IS NULL) AS by_default
    FROM runs JOIN submitters ON submitters.id = runs.submitter_id
    WHERE NOT hidden AND NOT blocked AND set_aside IS NULL;
