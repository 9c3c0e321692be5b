-- Public, so it never holds anything from a transcript but a model's id.
CREATE TABLE log (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now(),
    act     text NOT NULL,
    subject text NOT NULL,
    detail  text NOT NULL,
    reason  text NOT NULL
);

CREATE INDEX log_of_hidings ON log (subject, id) WHERE act = 'hide';

-- Refused bodies. Never public.
CREATE TABLE quarantine (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    digest         bytea NOT NULL UNIQUE,  -- SHA-256 of the body as it was sent
    refused_at     timestamptz NOT NULL DEFAULT now(),
    times          bigint NOT NULL DEFAULT 1,
    submitter_id   bigint NOT NULL REFERENCES submitters,
    new_key_hash   bytea,                  -- of a key that was no submitter yet, having had no run stored
    new_pseudonym  text,
    client_game_id text,
    code           text NOT NULL,
    move           integer,
    message        text NOT NULL,
    size           bigint NOT NULL,
    body           bytea NOT NULL          -- one zstd frame
);

ALTER TABLE quarantine ALTER body SET STORAGE EXTERNAL;

-- The list that runs are tagged by. A server's file only adds to it.
CREATE TABLE releases (
    version text PRIMARY KEY,
    hash    text NOT NULL,
    date    date NOT NULL,
    revoked boolean NOT NULL
);

-- Every entry that the list has ever had, so that an older file cannot bring one back.
CREATE TABLE seen_releases (
    version text NOT NULL,
    hash    text NOT NULL,
    revoked boolean NOT NULL,
    PRIMARY KEY (version, hash, revoked)
);

-- The list may change between a run's verdict and its commit.
CREATE FUNCTION tag_official() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.official := NEW.client_score_agrees
        AND EXISTS (SELECT FROM releases WHERE version = NEW.eval_version AND hash = NEW.code_hash AND NOT revoked);
    RETURN NEW;
END $$;

CREATE TRIGGER tag_official BEFORE INSERT OR UPDATE OF client_score_agrees, eval_version, code_hash ON runs
    FOR EACH ROW EXECUTE FUNCTION tag_official();

-- How far an unfinished `server reverify` has come. It has one row at most.
CREATE TABLE reverification (
    after      bigint NOT NULL,
    version    integer NOT NULL,
    everything boolean NOT NULL
);

ALTER TABLE runs ADD set_aside text;  -- why `server reverify` took it off every board
CREATE INDEX runs_by_repeats ON runs (repeats) WHERE repeats IS NOT NULL;

DROP VIEW shown_runs;
CREATE VIEW shown_runs AS
    SELECT runs.*, submitters.pseudonym AS submitter, submitters.trusted,
        vouched OR (evidence = 'replayed' AND NOT held_back AND repeats IS NULL) AS by_default
    FROM runs JOIN submitters ON submitters.id = runs.submitter_id
    WHERE NOT hidden AND NOT blocked AND set_aside IS NULL;
