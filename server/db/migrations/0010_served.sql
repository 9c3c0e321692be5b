-- What providers said of a run's answers. No earlier release recorded it, so there is nothing to fill.
ALTER TABLE runs
    ADD tokens_cached       bigint,
    ADD tokens_reasoning    bigint,
    ADD served_models       text[] COLLATE "C" NOT NULL DEFAULT '{}',  -- each of the three is sorted
    ADD served_providers    text[] COLLATE "C" NOT NULL DEFAULT '{}',
    ADD served_fingerprints text[] COLLATE "C" NOT NULL DEFAULT '{}';

-- For the leaderboard's sums, which then open no array.
ALTER TABLE runs ADD first_served text COLLATE "C", ADD last_served text COLLATE "C";

CREATE FUNCTION note_served() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.first_served := NEW.served_models[1];
    NEW.last_served := NEW.served_models[cardinality(NEW.served_models)];
    RETURN NEW;
END $$;

CREATE TRIGGER note_served BEFORE INSERT OR UPDATE OF served_models ON runs FOR EACH ROW EXECUTE FUNCTION note_served();

DROP VIEW shown_runs;
CREATE VIEW shown_runs AS
    SELECT runs.*, submitters.pseudonym AS submitter, submitters.trusted,
        vouched OR (evidence = 'replayed' AND NOT held_back AND repeats IS NULL) AS by_default
    FROM runs JOIN submitters ON submitters.id = runs.submitter_id
    WHERE NOT hidden AND NOT blocked AND set_aside IS NULL;
