-- One narrow row a run. The leaderboard and the lists never touch a transcript.
CREATE TABLE runs (
    -- Given on arrival, and never changed.
    number              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id                  text NOT NULL UNIQUE,
    received_at         timestamptz NOT NULL DEFAULT now(),
    submitter_id        bigint NOT NULL DEFAULT 0,  -- 0 is everyone without a key

    -- Taken on the client's word.
    client_game_id      text NOT NULL,
    handle              text,
    model_name          text NOT NULL,
    eval_version        text NOT NULL,
    code_hash           text NOT NULL,
    ts                  double precision NOT NULL,
    duration_ms         double precision,
    tokens_in           bigint,
    tokens_out          bigint,
    cost_usd            double precision,

    -- Derived from the transcript by this version of the verifier.
    verifier_version    integer NOT NULL,
    run_hash            text NOT NULL UNIQUE,
    game                text NOT NULL,
    deck                text NOT NULL,
    stake               text NOT NULL,
    target_ante         integer NOT NULL,
    seed                text NOT NULL,
    model_id            text NOT NULL,
    effort              text NOT NULL,
    score               double precision NOT NULL,
    evalatro_score      double precision NOT NULL,
    progress            double precision NOT NULL,
    legality            double precision NOT NULL,
    outcome             text NOT NULL,
    evidence            text NOT NULL,
    difference          json,
    flags               json NOT NULL,
    held_back           boolean NOT NULL,
    client_score_agrees boolean NOT NULL,
    official            boolean NOT NULL,
    max_ante            bigint NOT NULL,
    final_round         bigint NOT NULL,
    final_money         bigint NOT NULL,
    ended_by            text,
    actions             integer NOT NULL,
    illegal_actions     integer NOT NULL,
    move_count          integer NOT NULL
);

CREATE INDEX runs_by_track ON runs (game, deck, stake, target_ante);
CREATE INDEX runs_by_model ON runs (model_id, ts DESC, number DESC);
CREATE INDEX runs_by_model_name ON runs (model_name);
CREATE INDEX runs_by_client_game_id ON runs (client_game_id, number);

-- The submitted bytes, exactly, as one zstd frame. All else can be derived from them again.
CREATE TABLE transcripts (
    run  bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    body bytea NOT NULL
);

ALTER TABLE transcripts ALTER body SET STORAGE EXTERNAL;  -- already compressed
