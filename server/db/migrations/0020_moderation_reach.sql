-- The events of a hidden game or a blocked submitter are kept from viewers, so that undoing the act brings them back.
ALTER TABLE live_events ADD withheld boolean NOT NULL DEFAULT false;

-- A game that the board already had is not stored again, so only this says which run it became.
CREATE UNLOGGED TABLE live_duplicates (
    game_id     text NOT NULL,
    submitter   text NOT NULL,  -- the sender's pseudonym
    run         bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
    received_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (game_id, submitter)
);

-- For the handles in the log.
CREATE INDEX signed_runs_by_submitter ON runs (submitter_id, number) WHERE handle IS NOT NULL;

-- Only models with runs can be merged, so one that has none now was purged.
UPDATE log SET subject = '[purged]'
WHERE act IN ('merge', 'unmerge') AND subject NOT IN (SELECT own_model_id FROM runs);
UPDATE log SET detail = left(detail, length('into ')) || '[purged]'
WHERE act IN ('merge', 'unmerge')
    AND substr(detail, length('into ') + 1) NOT IN (SELECT own_model_id FROM runs UNION SELECT model_id FROM runs);
