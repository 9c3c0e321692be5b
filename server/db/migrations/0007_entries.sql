-- `entries.py` fills the setups of the runs that are already stored.
ALTER TABLE runs
    ADD setup        text NOT NULL DEFAULT '',         -- its id
    ADD setup_label  text NOT NULL DEFAULT 'unknown',
    ADD waiting      boolean NOT NULL DEFAULT false,   -- for an earlier hosted game of its entry to end
    ADD counts_since timestamptz;                      -- null unless it began to count later than it arrived

-- A row is led by the entry that was ranked first. A run that comes to count must not backdate its entry.
CREATE FUNCTION begin_to_count() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.counts_since := clock_timestamp();
    RETURN NEW;
END $$;

CREATE TRIGGER begin_to_count BEFORE UPDATE ON runs FOR EACH ROW WHEN (
    CASE WHEN NEW.game = 'hosted' THEN OLD.waiting AND NOT NEW.waiting
    ELSE (NEW.vouched OR (NEW.evidence = 'replayed' AND NOT NEW.held_back AND NEW.repeats IS NULL))
        AND NOT (OLD.vouched OR (OLD.evidence = 'replayed' AND NOT OLD.held_back AND OLD.repeats IS NULL))
    END
) EXECUTE FUNCTION begin_to_count();

DROP VIEW shown_runs;
CREATE VIEW shown_runs AS
    SELECT runs.*, submitters.pseudonym AS submitter, submitters.trusted,
        vouched OR (evidence = 'replayed' AND NOT held_back AND repeats IS NULL) AS by_default
    FROM runs JOIN submitters ON submitters.id = runs.submitter_id
    WHERE NOT hidden AND NOT blocked AND set_aside IS NULL;
