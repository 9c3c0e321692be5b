-- The games that the board deals. Until a game has ended its seed must not leave the server.
CREATE TABLE hosted_games (
    number         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,  -- the order in which they were dealt
    id             text NOT NULL UNIQUE,
    submitter_id   bigint NOT NULL REFERENCES submitters,
    client_name    bytea NOT NULL,  -- SHA-256 of its `clientGameId`
    dealt_at       timestamptz NOT NULL DEFAULT now(),
    seed           text NOT NULL,
    engine_version integer NOT NULL,
    model_id       text NOT NULL,   -- before merges
    line           bytea NOT NULL,  -- SHA-256 of its track, effort and setup: the rest of its entry
    began          bytea,           -- a journal's first entry, as zstd JSON; null once it has ended

    moves          integer NOT NULL DEFAULT 0,
    moved_at       bigint NOT NULL,       -- in milliseconds since 1970
    expires_at     timestamptz NOT NULL,  -- in no index, so that a move rewrites none

    status         text NOT NULL DEFAULT 'open',  -- or 'ended', or 'void'
    run            bigint UNIQUE REFERENCES runs ON DELETE CASCADE,
    final          bytea,                         -- its last state and refusal, as zstd JSON

    UNIQUE (submitter_id, client_name)
) WITH (fillfactor = 70);

CREATE INDEX open_games_by_submitter ON hosted_games (submitter_id) WHERE status = 'open';
CREATE INDEX open_games_by_line ON hosted_games (line, number) WHERE status = 'open';
CREATE INDEX ended_games_by_line ON hosted_games (line, number) WHERE status = 'ended';

-- A game's moves, until its transcript holds them.
CREATE TABLE hosted_moves (
    game    bigint NOT NULL REFERENCES hosted_games ON DELETE CASCADE,
    move    integer NOT NULL,
    entries bytea NOT NULL,  -- a journal's `decided` and `moved` entries, as zstd JSON
    PRIMARY KEY (game, move)
);

ALTER TABLE hosted_moves ALTER entries SET STORAGE MAIN;

-- Games count in the order dealt: a run waits while an earlier game of its entry is open.
-- The caller holds this line's lock, or else keeps every writer out of `runs`.
CREATE FUNCTION settle_line(this_line bytea, from_number bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH games AS NOT MATERIALIZED (
        SELECT number, status, run, blocked, coalesce(merged.model_id, game.model_id) AS model_id,
            CASE WHEN trusted THEN -1 ELSE submitter_id END AS owner
        FROM hosted_games AS game JOIN submitters ON submitters.id = submitter_id
            LEFT JOIN model_aliases AS merged ON alias = game.model_id
        WHERE line = this_line
    ), earliest AS MATERIALIZED (
        SELECT model_id, owner, min(number) AS number FROM games WHERE status = 'open' AND NOT blocked GROUP BY 1, 2
    )
    UPDATE runs SET waiting = NOT waiting FROM games LEFT JOIN earliest USING (model_id, owner)
    WHERE games.status = 'ended' AND games.number >= from_number AND runs.number = games.run
        AND waiting <> coalesce(earliest.number < games.number, false);
END $$;

-- Trusting, blocking and merging change which games share an entry.
CREATE FUNCTION settle_open_lines() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM settle_line(line, min(number)) FROM hosted_games WHERE status = 'open' GROUP BY line;
    RETURN NULL;
END $$;

CREATE TRIGGER regrouped AFTER UPDATE OF trusted, blocked ON submitters EXECUTE FUNCTION settle_open_lines();
CREATE TRIGGER regrouped AFTER INSERT OR UPDATE OR DELETE ON model_aliases EXECUTE FUNCTION settle_open_lines();
