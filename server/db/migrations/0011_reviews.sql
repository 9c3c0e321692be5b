-- A row for each run that can be reviewed, from when it arrives: both the queue of work and its results.
-- All of it can be derived again. The work never locks a row of `runs`, so no submission waits for it.
CREATE TABLE reviews (
    run     bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    version integer NOT NULL DEFAULT 0,  -- the `REVIEW_VERSION` that settled it; below today's, it is still to do

    due_at  timestamptz NOT NULL DEFAULT now(),  -- when the background may take it: under a claim, when that lapses
    claim   uuid,
    tries   integer NOT NULL DEFAULT 0,          -- claims that have given no result
    wanted  boolean NOT NULL DEFAULT false,      -- by a reader, who is waiting

    failure text,  -- why it has no review: 'unreviewable' or 'crashed'
    summary json,  -- what an entry's pages add up
    body    bytea  -- the review, as zstd JSON
);

ALTER TABLE reviews ALTER body SET STORAGE EXTERNAL;
CREATE INDEX reviews_by_version ON reviews (version, run DESC);

INSERT INTO reviews (run) SELECT number FROM runs WHERE evidence = 'replayed';

-- The pause leaves a new run to a reader who asks at once, whose review is made at a higher priority.
CREATE FUNCTION queue_review() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO reviews (run, due_at) VALUES (NEW.number, now() + interval '2 seconds');
    RETURN NULL;
END $$;

CREATE TRIGGER queue_review AFTER INSERT ON runs FOR EACH ROW WHEN (NEW.evidence = 'replayed')
    EXECUTE FUNCTION queue_review();
