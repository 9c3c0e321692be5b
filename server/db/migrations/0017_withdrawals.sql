-- What is done to a whole entry is marked on its games, so that the mark follows them through trust and merges.
ALTER TABLE runs
    -- Its submitter has withdrawn it. It stays public, and a copy of it is still a repeat, but it counts in no view.
    ADD withdrawn   boolean NOT NULL DEFAULT false,
    -- The id of the entry that it was hidden with. It is null for a run that is shown, or was hidden by itself.
    ADD hidden_with text,
    -- The id in the log of the act that chose its entry to lead its row, or 0. Where two meet, the later wins.
    ADD led         bigint NOT NULL DEFAULT 0;

-- An open game hands these on to its run. A withdrawn one takes no more moves, and whoever sees it next ends it.
ALTER TABLE hosted_games ADD withdrawn boolean NOT NULL DEFAULT false, ADD hidden_with text;

DROP VIEW shown_runs;
CREATE VIEW shown_runs AS
    SELECT runs.*, submitters.pseudonym AS submitter, submitters.trusted,
        vouched OR (evidence = 'replayed' AND NOT held_back AND repeats IS NULL) AS by_default
    FROM runs JOIN submitters ON submitters.id = runs.submitter_id
    WHERE NOT hidden AND NOT blocked AND set_aside IS NULL;
