-- Today's schema, to be read and not run: each table with its keys, indexes and triggers, then views and functions.
-- It is generated from migrations/, whose comments give the reasons: python -m tests.server.db.schema

CREATE TABLE address_secret (
    secret bytea NOT NULL
);

CREATE TABLE handles (
    folded text NOT NULL,
    submitter_id bigint NOT NULL
);
ALTER TABLE handles ADD CONSTRAINT handles_pkey PRIMARY KEY (folded);
ALTER TABLE handles ADD CONSTRAINT handles_submitter_id_fkey FOREIGN KEY (submitter_id) REFERENCES submitters(id) ON DELETE CASCADE;

CREATE TABLE hosted_games (
    number bigint NOT NULL,
    id text NOT NULL,
    submitter_id bigint NOT NULL,
    client_name bytea NOT NULL,
    dealt_at timestamptz DEFAULT now() NOT NULL,
    seed text NOT NULL,
    engine_version integer NOT NULL,
    model_id text NOT NULL,
    line bytea NOT NULL,
    began bytea,
    moves integer DEFAULT 0 NOT NULL,
    moved_at bigint NOT NULL,
    expires_at timestamptz NOT NULL,
    status text DEFAULT 'open'::text NOT NULL,
    run bigint,
    final bytea,
    withdrawn boolean DEFAULT false NOT NULL,
    hidden_with text
)
WITH (fillfactor='70');
ALTER TABLE hosted_games ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE hosted_games ADD CONSTRAINT hosted_games_id_key UNIQUE (id);
ALTER TABLE hosted_games ADD CONSTRAINT hosted_games_pkey PRIMARY KEY (number);
ALTER TABLE hosted_games ADD CONSTRAINT hosted_games_run_key UNIQUE (run);
ALTER TABLE hosted_games ADD CONSTRAINT hosted_games_submitter_id_client_name_key UNIQUE (submitter_id, client_name);
CREATE INDEX ended_games_by_line ON hosted_games (line, number) WHERE (status = 'ended'::text);
CREATE INDEX open_games_by_line ON hosted_games (line, number) WHERE (status = 'open'::text);
CREATE INDEX open_games_by_submitter ON hosted_games (submitter_id) WHERE (status = 'open'::text);
ALTER TABLE hosted_games ADD CONSTRAINT hosted_games_run_fkey FOREIGN KEY (run) REFERENCES runs(number) ON DELETE CASCADE;
ALTER TABLE hosted_games ADD CONSTRAINT hosted_games_submitter_id_fkey FOREIGN KEY (submitter_id) REFERENCES submitters(id);

CREATE TABLE hosted_moves (
    game bigint NOT NULL,
    move integer NOT NULL,
    entries bytea NOT NULL
);
ALTER TABLE ONLY hosted_moves ALTER COLUMN entries SET STORAGE MAIN;
ALTER TABLE hosted_moves ADD CONSTRAINT hosted_moves_pkey PRIMARY KEY (game, move);
ALTER TABLE hosted_moves ADD CONSTRAINT hosted_moves_game_fkey FOREIGN KEY (game) REFERENCES hosted_games(number) ON DELETE CASCADE;

CREATE TABLE hosted_replies (
    game bigint NOT NULL,
    piece integer NOT NULL,
    replies bytea NOT NULL
);
ALTER TABLE hosted_replies ADD CONSTRAINT hosted_replies_pkey PRIMARY KEY (game, piece);
ALTER TABLE hosted_replies ADD CONSTRAINT hosted_replies_game_fkey FOREIGN KEY (game) REFERENCES hosted_games(number) ON DELETE CASCADE;

CREATE UNLOGGED TABLE live_duplicates (
    game_id text NOT NULL,
    submitter text NOT NULL,
    run bigint NOT NULL,
    received_at timestamptz DEFAULT now() NOT NULL
);
ALTER TABLE live_duplicates ADD CONSTRAINT live_duplicates_pkey PRIMARY KEY (game_id, submitter);
ALTER TABLE live_duplicates ADD CONSTRAINT live_duplicates_run_fkey FOREIGN KEY (run) REFERENCES runs(number) ON DELETE CASCADE;

CREATE SEQUENCE live_event_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE UNLOGGED TABLE live_events (
    id bigint DEFAULT nextval('live_event_ids'::regclass) NOT NULL,
    received_at timestamptz DEFAULT now() NOT NULL,
    game_id text NOT NULL,
    body text NOT NULL,
    submitter text,
    seed text,
    outcome text,
    withheld boolean DEFAULT false NOT NULL
);
ALTER TABLE live_events ADD CONSTRAINT live_events_pkey PRIMARY KEY (id);

CREATE TABLE log (
    id bigint NOT NULL,
    at timestamptz DEFAULT now() NOT NULL,
    act text NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL,
    reason text NOT NULL
);
ALTER TABLE log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE log ADD CONSTRAINT log_pkey PRIMARY KEY (id);
CREATE INDEX log_of_hidings ON log (subject, id) WHERE (act = 'hide'::text);

CREATE TABLE migrations (
    number integer NOT NULL,
    applied_at timestamptz DEFAULT now()
);
ALTER TABLE migrations ADD CONSTRAINT migrations_pkey PRIMARY KEY (number);

CREATE TABLE model_aliases (
    alias text NOT NULL,
    model_id text NOT NULL
);
ALTER TABLE model_aliases ADD CONSTRAINT model_aliases_pkey PRIMARY KEY (alias);
CREATE TRIGGER regrouped AFTER INSERT OR DELETE OR UPDATE ON model_aliases FOR EACH STATEMENT EXECUTE FUNCTION settle_open_lines();

CREATE TABLE published (
    run bigint NOT NULL,
    edition text NOT NULL,
    contents bytea NOT NULL
);
ALTER TABLE published ADD CONSTRAINT published_pkey PRIMARY KEY (run, edition);
ALTER TABLE published ADD CONSTRAINT published_run_fkey FOREIGN KEY (run) REFERENCES transcripts(run) ON DELETE CASCADE;

CREATE TABLE published_pieces (
    run bigint NOT NULL,
    edition text NOT NULL,
    place integer NOT NULL,
    body bytea NOT NULL
);
ALTER TABLE ONLY published_pieces ALTER COLUMN body SET STORAGE EXTERNAL;
ALTER TABLE published_pieces ADD CONSTRAINT published_pieces_pkey PRIMARY KEY (run, edition, place);
ALTER TABLE published_pieces ADD CONSTRAINT published_pieces_run_edition_fkey FOREIGN KEY (run, edition) REFERENCES published(run, edition) ON DELETE CASCADE;

CREATE TABLE quarantine (
    id bigint NOT NULL,
    digest bytea NOT NULL,
    refused_at timestamptz DEFAULT now() NOT NULL,
    times bigint DEFAULT 1 NOT NULL,
    submitter_id bigint NOT NULL,
    new_key_hash bytea,
    new_pseudonym text,
    client_game_id text,
    code text NOT NULL,
    move integer,
    message text NOT NULL,
    size bigint NOT NULL,
    body bytea NOT NULL
);
ALTER TABLE ONLY quarantine ALTER COLUMN body SET STORAGE EXTERNAL;
ALTER TABLE quarantine ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE quarantine ADD CONSTRAINT quarantine_digest_key UNIQUE (digest);
ALTER TABLE quarantine ADD CONSTRAINT quarantine_pkey PRIMARY KEY (id);
ALTER TABLE quarantine ADD CONSTRAINT quarantine_submitter_id_fkey FOREIGN KEY (submitter_id) REFERENCES submitters(id);

CREATE UNLOGGED TABLE rate_buckets (
    bucket bytea NOT NULL,
    full_at double precision NOT NULL
);
ALTER TABLE rate_buckets ADD CONSTRAINT rate_buckets_pkey PRIMARY KEY (bucket);

CREATE TABLE releases (
    version text NOT NULL,
    hash text NOT NULL,
    date date NOT NULL,
    revoked boolean NOT NULL
);
ALTER TABLE releases ADD CONSTRAINT releases_pkey PRIMARY KEY (version);

CREATE TABLE reverification (
    after bigint NOT NULL,
    version integer NOT NULL,
    everything boolean NOT NULL
);

CREATE TABLE reviews (
    run bigint NOT NULL,
    version integer DEFAULT 0 NOT NULL,
    due_at timestamptz DEFAULT now() NOT NULL,
    claim uuid,
    tries integer DEFAULT 0 NOT NULL,
    wanted boolean DEFAULT false NOT NULL,
    failure text,
    summary json,
    body bytea
);
ALTER TABLE ONLY reviews ALTER COLUMN body SET STORAGE EXTERNAL;
ALTER TABLE reviews ADD CONSTRAINT reviews_pkey PRIMARY KEY (run);
CREATE INDEX reviews_by_version ON reviews (version, run DESC);
ALTER TABLE reviews ADD CONSTRAINT reviews_run_fkey FOREIGN KEY (run) REFERENCES runs(number) ON DELETE CASCADE;

CREATE TABLE row_versions (
    game text NOT NULL,
    deck text NOT NULL,
    stake text NOT NULL,
    target_ante integer NOT NULL,
    model_id text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL
);
ALTER TABLE row_versions ADD CONSTRAINT row_versions_pkey PRIMARY KEY (game, deck, stake, target_ante, model_id);

CREATE TABLE runs (
    number bigint NOT NULL,
    id text NOT NULL,
    received_at timestamptz DEFAULT now() NOT NULL,
    submitter_id bigint DEFAULT 0 NOT NULL,
    client_game_id text NOT NULL,
    handle text,
    model_name text NOT NULL,
    eval_version text NOT NULL,
    code_hash text NOT NULL,
    ts double precision NOT NULL,
    duration_ms double precision,
    tokens_in bigint,
    tokens_out bigint,
    cost_usd double precision,
    verifier_version integer NOT NULL,
    run_hash text NOT NULL,
    game text NOT NULL,
    deck text NOT NULL,
    stake text NOT NULL,
    target_ante integer NOT NULL,
    seed text NOT NULL,
    model_id text NOT NULL,
    effort text NOT NULL,
    score double precision NOT NULL,
    evalatro_score double precision NOT NULL,
    progress double precision NOT NULL,
    legality double precision NOT NULL,
    outcome text NOT NULL,
    evidence text NOT NULL,
    difference json,
    flags json NOT NULL,
    held_back boolean NOT NULL,
    client_score_agrees boolean NOT NULL,
    official boolean NOT NULL,
    max_ante bigint NOT NULL,
    final_round bigint NOT NULL,
    final_money bigint NOT NULL,
    ended_by text,
    actions integer NOT NULL,
    illegal_actions integer NOT NULL,
    move_count integer NOT NULL,
    own_model_id text NOT NULL,
    hidden boolean DEFAULT false NOT NULL,
    vouched boolean DEFAULT false NOT NULL,
    repeats text,
    fingerprint bytea,
    set_aside text,
    rules json DEFAULT '{}'::json NOT NULL,
    same_game_as text,
    setup text DEFAULT ''::text NOT NULL,
    setup_label text DEFAULT 'unknown'::text NOT NULL,
    waiting boolean DEFAULT false NOT NULL,
    counts_since timestamptz,
    trail bytea,
    stem integer,
    cut_short boolean,
    tokens_cached bigint,
    tokens_reasoning bigint,
    served_models text[] DEFAULT '{}'::text[] NOT NULL COLLATE pg_catalog."C",
    served_providers text[] DEFAULT '{}'::text[] NOT NULL COLLATE pg_catalog."C",
    served_fingerprints text[] DEFAULT '{}'::text[] NOT NULL COLLATE pg_catalog."C",
    first_served text COLLATE pg_catalog."C",
    last_served text COLLATE pg_catalog."C",
    withdrawn boolean DEFAULT false NOT NULL,
    hidden_with text,
    led bigint DEFAULT 0 NOT NULL
);
ALTER TABLE runs ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE runs ADD CONSTRAINT runs_id_key UNIQUE (id);
ALTER TABLE runs ADD CONSTRAINT runs_pkey PRIMARY KEY (number);
ALTER TABLE runs ADD CONSTRAINT runs_run_hash_submitter_id_key UNIQUE (run_hash, submitter_id);
CREATE INDEX runs_by_client_game_id ON runs (client_game_id, number);
CREATE INDEX runs_by_family ON runs (family_of(trail, run_hash));
CREATE INDEX runs_by_model ON runs (model_id, ts DESC, number DESC);
CREATE INDEX runs_by_model_name ON runs (model_name);
CREATE INDEX runs_by_repeats ON runs (repeats) WHERE (repeats IS NOT NULL);
CREATE INDEX runs_by_row ON runs (game, deck, stake, target_ante, model_id);
CREATE INDEX runs_by_trail ON runs (trail) WHERE ((trail IS NOT NULL) AND (NOT hidden) AND (outcome = ANY (ARRAY['won'::text, 'lost'::text, 'stuck'::text])) AND (vouched OR ((evidence = 'replayed'::text) AND (NOT held_back) AND (repeats IS NULL))));
CREATE INDEX signed_runs_by_submitter ON runs (submitter_id, number) WHERE (handle IS NOT NULL);
CREATE TRIGGER added AFTER INSERT ON runs REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION renew_versions();
CREATE TRIGGER begin_to_count BEFORE UPDATE ON runs FOR EACH ROW WHEN (
        CASE
            WHEN (new.game = 'hosted'::text) THEN (old.waiting AND (NOT new.waiting))
            ELSE ((new.vouched OR ((new.evidence = 'replayed'::text) AND (NOT new.held_back) AND (new.repeats IS NULL))) AND (NOT (old.vouched OR ((old.evidence = 'replayed'::text) AND (NOT old.held_back) AND (old.repeats IS NULL)))))
        END) EXECUTE FUNCTION begin_to_count();
CREATE TRIGGER changed_from AFTER UPDATE ON runs REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION renew_versions();
CREATE TRIGGER changed_to AFTER UPDATE ON runs REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION renew_versions();
CREATE TRIGGER merge_model BEFORE INSERT OR UPDATE OF own_model_id ON runs FOR EACH ROW EXECUTE FUNCTION merge_model();
CREATE TRIGGER note_served BEFORE INSERT OR UPDATE OF served_models ON runs FOR EACH ROW EXECUTE FUNCTION note_served();
CREATE TRIGGER queue_review AFTER INSERT ON runs FOR EACH ROW WHEN ((new.evidence = 'replayed'::text)) EXECUTE FUNCTION queue_review();
CREATE TRIGGER removed AFTER DELETE ON runs REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION renew_versions();
CREATE TRIGGER settle_twins AFTER INSERT ON runs FOR EACH ROW EXECUTE FUNCTION settle_twins();
CREATE TRIGGER tag_official BEFORE INSERT OR UPDATE OF client_score_agrees, eval_version, code_hash ON runs FOR EACH ROW EXECUTE FUNCTION tag_official();
ALTER TABLE runs ADD CONSTRAINT runs_submitter_id_fkey FOREIGN KEY (submitter_id) REFERENCES submitters(id);

CREATE TABLE seen_releases (
    version text NOT NULL,
    hash text NOT NULL,
    revoked boolean NOT NULL
);
ALTER TABLE seen_releases ADD CONSTRAINT seen_releases_pkey PRIMARY KEY (version, hash, revoked);

CREATE TABLE snapshot_files (
    sha256 text NOT NULL,
    size bigint NOT NULL,
    crc bigint NOT NULL,
    body bytea NOT NULL
);
ALTER TABLE ONLY snapshot_files ALTER COLUMN body SET STORAGE EXTERNAL;
ALTER TABLE snapshot_files ADD CONSTRAINT snapshot_files_pkey PRIMARY KEY (sha256);

CREATE TABLE snapshot_members (
    snapshot bigint NOT NULL,
    place bigint NOT NULL,
    path text NOT NULL,
    file text NOT NULL
);
ALTER TABLE snapshot_members ADD CONSTRAINT snapshot_members_pkey PRIMARY KEY (snapshot, place);
CREATE INDEX snapshot_members_by_file ON snapshot_members (file);
CREATE INDEX snapshot_members_by_path ON snapshot_members (path);
ALTER TABLE snapshot_members ADD CONSTRAINT snapshot_members_file_fkey FOREIGN KEY (file) REFERENCES snapshot_files(sha256);
ALTER TABLE snapshot_members ADD CONSTRAINT snapshot_members_snapshot_fkey FOREIGN KEY (snapshot) REFERENCES snapshots(number);

CREATE TABLE snapshots (
    number bigint NOT NULL,
    name text NOT NULL,
    manifest text NOT NULL,
    sha256 text NOT NULL,
    size bigint NOT NULL,
    withdrawn text[] DEFAULT '{}'::text[] NOT NULL
);
ALTER TABLE snapshots ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE snapshots ADD CONSTRAINT snapshots_pkey PRIMARY KEY (number);
CREATE UNIQUE INDEX snapshots_by_name ON snapshots (lower(name));

CREATE TABLE spot_checks (
    number bigint NOT NULL,
    id text NOT NULL,
    checked_at timestamptz DEFAULT now() NOT NULL,
    checker_id bigint NOT NULL,
    games text[] NOT NULL,
    result text NOT NULL,
    report bytea NOT NULL,
    document bytea NOT NULL,
    retracted boolean DEFAULT false NOT NULL,
    CONSTRAINT spot_checks_result_check CHECK ((result = ANY (ARRAY['passed'::text, 'failed'::text, 'inconclusive'::text])))
);
ALTER TABLE spot_checks ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE spot_checks ADD CONSTRAINT spot_checks_id_key UNIQUE (id);
ALTER TABLE spot_checks ADD CONSTRAINT spot_checks_pkey PRIMARY KEY (number);
CREATE TRIGGER checked AFTER INSERT OR UPDATE ON spot_checks FOR EACH ROW EXECUTE FUNCTION renew_checked();
ALTER TABLE spot_checks ADD CONSTRAINT spot_checks_checker_id_fkey FOREIGN KEY (checker_id) REFERENCES submitters(id);

CREATE TABLE submitters (
    id bigint NOT NULL,
    key_hash bytea,
    pseudonym text NOT NULL,
    trusted boolean DEFAULT false NOT NULL,
    blocked boolean DEFAULT false NOT NULL,
    created_at timestamptz DEFAULT now() NOT NULL
);
ALTER TABLE submitters ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE submitters ADD CONSTRAINT submitters_key_hash_key UNIQUE (key_hash);
ALTER TABLE submitters ADD CONSTRAINT submitters_pkey PRIMARY KEY (id);
ALTER TABLE submitters ADD CONSTRAINT submitters_pseudonym_key UNIQUE (pseudonym);
CREATE TRIGGER judged AFTER UPDATE OF trusted, blocked ON submitters FOR EACH ROW EXECUTE FUNCTION renew_submitter();
CREATE TRIGGER judged_as_checker AFTER UPDATE OF trusted, blocked ON submitters FOR EACH ROW EXECUTE FUNCTION renew_checker();
CREATE TRIGGER regrouped AFTER UPDATE OF trusted, blocked ON submitters FOR EACH STATEMENT EXECUTE FUNCTION settle_open_lines();

CREATE TABLE transcripts (
    run bigint NOT NULL,
    body bytea NOT NULL
);
ALTER TABLE ONLY transcripts ALTER COLUMN body SET STORAGE EXTERNAL;
ALTER TABLE transcripts ADD CONSTRAINT transcripts_pkey PRIMARY KEY (run);
ALTER TABLE transcripts ADD CONSTRAINT transcripts_run_fkey FOREIGN KEY (run) REFERENCES runs(number) ON DELETE CASCADE;

CREATE VIEW shown_runs AS
 SELECT runs.number,
    runs.id,
    runs.received_at,
    runs.submitter_id,
    runs.client_game_id,
    runs.handle,
    runs.model_name,
    runs.eval_version,
    runs.code_hash,
    runs.ts,
    runs.duration_ms,
    runs.tokens_in,
    runs.tokens_out,
    runs.cost_usd,
    runs.verifier_version,
    runs.run_hash,
    runs.game,
    runs.deck,
    runs.stake,
    runs.target_ante,
    runs.seed,
    runs.model_id,
    runs.effort,
    runs.score,
    runs.evalatro_score,
    runs.progress,
    runs.legality,
    runs.outcome,
    runs.evidence,
    runs.difference,
    runs.flags,
    runs.held_back,
    runs.client_score_agrees,
    runs.official,
    runs.max_ante,
    runs.final_round,
    runs.final_money,
    runs.ended_by,
    runs.actions,
    runs.illegal_actions,
    runs.move_count,
    runs.own_model_id,
    runs.hidden,
    runs.vouched,
    runs.repeats,
    runs.fingerprint,
    runs.set_aside,
    runs.rules,
    runs.same_game_as,
    runs.setup,
    runs.setup_label,
    runs.waiting,
    runs.counts_since,
    runs.trail,
    runs.stem,
    runs.cut_short,
    runs.tokens_cached,
    runs.tokens_reasoning,
    runs.served_models,
    runs.served_providers,
    runs.served_fingerprints,
    runs.first_served,
    runs.last_served,
    runs.withdrawn,
    runs.hidden_with,
    runs.led,
    submitters.pseudonym AS submitter,
    submitters.trusted,
    (runs.vouched OR ((runs.evidence = 'replayed'::text) AND (NOT runs.held_back) AND (runs.repeats IS NULL))) AS by_default
   FROM (runs
     JOIN submitters ON ((submitters.id = runs.submitter_id)))
  WHERE ((NOT runs.hidden) AND (NOT submitters.blocked) AND (runs.set_aside IS NULL));

CREATE VIEW standing_spot_checks AS
 SELECT spot_checks.number,
    spot_checks.id,
    spot_checks.checked_at,
    spot_checks.checker_id,
    spot_checks.games,
    spot_checks.result,
    spot_checks.report,
    spot_checks.document,
    spot_checks.retracted,
    submitters.pseudonym AS checker
   FROM (spot_checks
     JOIN submitters ON ((submitters.id = spot_checks.checker_id)))
  WHERE ((NOT spot_checks.retracted) AND submitters.trusted AND (NOT submitters.blocked));

CREATE FUNCTION arrive(run_id text, sent_hash text, known_id bigint, sent_key bytea, new_pseudonym text, sent_handle text, sent_trail bytea, sent_stem integer, OUT sender bigint, OUT sender_name text, OUT barred boolean, OUT earlier text, OUT handle_taken boolean, OUT repeated text, OUT new_id text) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    by_trusted boolean;
    second_id  text;
BEGIN
    -- For the triggers too. On a new board they would keep plans made for an empty table, and read every run each time.
    PERFORM set_config('enable_seqscan', 'off', true);
    handle_taken := false;
    -- Before the sender is read, since a new key may be racing itself.
    PERFORM pg_advisory_xact_lock(401 /* RUN_ID */, hashtext(run_id));
    IF sent_key IS NULL THEN
        SELECT id, pseudonym, blocked AND known_id IS NULL, trusted INTO sender, sender_name, barred, by_trusted
        FROM submitters WHERE id = coalesce(known_id, 0);
    ELSE
        SELECT id, pseudonym, blocked, trusted INTO sender, sender_name, barred, by_trusted
        FROM submitters WHERE key_hash = sent_key;
    END IF;
    sender_name := coalesce(sender_name, new_pseudonym);
    barred := coalesce(barred, false);
    by_trusted := coalesce(by_trusted, false);
    IF barred THEN RETURN; END IF;

    -- Another submitter's run stands for this one only while it is on the board, and is trusted if this one is.
    -- A hosted game belongs to whoever it was dealt to.
    second_id := left(encode(sha256(convert_to(run_id || sender_name, 'UTF8')), 'hex'), length(run_id));
    SELECT runs.id INTO earlier FROM runs JOIN submitters ON submitters.id = submitter_id
    WHERE (run_hash = sent_hash OR runs.id IN (run_id, second_id)) AND (
        submitter_id = sender OR game = 'hosted'
        OR (NOT hidden AND NOT blocked AND set_aside IS NULL AND (trusted OR NOT by_trusted))
    )
    ORDER BY run_hash <> sent_hash, submitter_id IS DISTINCT FROM sender, trusted DESC, number LIMIT 1;
    IF FOUND THEN RETURN; END IF;
    new_id := CASE WHEN EXISTS (SELECT FROM runs WHERE id = run_id) THEN second_id ELSE run_id END;

    IF sender IS NULL AND sent_key IS NOT NULL THEN
        INSERT INTO submitters (key_hash, pseudonym) VALUES (sent_key, new_pseudonym) ON CONFLICT DO NOTHING;
        SELECT id INTO STRICT sender FROM submitters WHERE key_hash = sent_key;
    END IF;

    IF sent_handle IS NOT NULL THEN
        IF sender <> 0 THEN
            INSERT INTO handles VALUES (sent_handle, sender) ON CONFLICT DO NOTHING;
        END IF;
        handle_taken := EXISTS (SELECT FROM handles WHERE folded = sent_handle AND submitter_id <> sender);
    END IF;

    IF sent_trail IS NOT NULL THEN
        PERFORM pg_advisory_xact_lock(402 /* DUPLICATE_GROUP */, hashtext(family_of(sent_trail, sent_hash)));
        repeated := original_of(9223372036854775807, by_trusted, sent_hash, sent_trail, sent_stem);
    END IF;
    -- `settle_twins` may change the rows of several models, so two of them at once could deadlock.
    IF EXISTS (SELECT FROM runs WHERE run_hash = sent_hash) THEN
        PERFORM pg_advisory_xact_lock(408 /* EXACT_DUPLICATES */, 0);
    END IF;
END $$;

CREATE FUNCTION begin_to_count() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.counts_since := clock_timestamp();
    RETURN NEW;
END $$;

CREATE FUNCTION family_of(trail bytea, run_hash text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT coalesce(encode(substring(trail FOR 16), 'hex'), run_hash)
$$;

CREATE FUNCTION is_new_entry(text, text, text, integer, text, text, text, bigint) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    AS $_$
BEGIN
    RETURN NOT EXISTS (
        SELECT FROM runs
        WHERE (game, deck, stake, target_ante, model_id, effort, setup, submitter_id) = ($1, $2, $3, $4, $5, $6, $7, $8)
    );
END
$_$;

CREATE FUNCTION is_official(eval_version text, code_hash text, client_score_agrees boolean) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT client_score_agrees
        AND EXISTS (SELECT FROM releases WHERE version = eval_version AND hash = code_hash AND NOT revoked)
$$;

CREATE FUNCTION merge_model() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.own_model_id := coalesce(NEW.own_model_id, NEW.model_id);
    NEW.model_id := coalesce((SELECT model_id FROM model_aliases WHERE alias = NEW.own_model_id), NEW.own_model_id);
    RETURN NEW;
END $$;

CREATE FUNCTION note_served() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.first_served := NEW.served_models[1];
    NEW.last_served := NEW.served_models[cardinality(NEW.served_models)];
    RETURN NEW;
END $$;

CREATE FUNCTION original_of(place bigint, by_trusted boolean, its_hash text, its_trail bytea, its_stem integer) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    shared bytea := substring(its_trail FOR its_stem);
BEGIN
    RETURN (
        WITH alike AS MATERIALIZED (
            SELECT number FROM runs WHERE run_hash = its_hash
            UNION ALL
            SELECT number FROM runs
            WHERE trail >= shared AND trail < shared || '\xff'::bytea
                AND NOT hidden AND outcome IN ('won', 'lost', 'stuck')
                AND (vouched OR (evidence = 'replayed' AND NOT held_back AND repeats IS NULL))
                AND NOT (
                    cut_short AND length(trail) < length(its_trail) AND trail = substring(its_trail FOR length(trail))
                )
        )
        SELECT id FROM alike, LATERAL (SELECT * FROM shown_runs WHERE number = alike.number OFFSET 0) AS run
        WHERE by_default AND outcome IN ('won', 'lost', 'stuck') AND CASE
            WHEN by_trusted THEN trusted AND run.number < place
            ELSE run.number < place OR (trusted AND run_hash = its_hash)
        END
        ORDER BY alike.number LIMIT 1
    );
END $$;

CREATE FUNCTION queue_review() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO reviews (run, due_at) VALUES (NEW.number, now() + interval '2 seconds');
    RETURN NULL;
END $$;

CREATE FUNCTION renew_checked() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM renew_rows_of(NEW.games);
    RETURN NULL;
END $$;

CREATE FUNCTION renew_checker() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM renew_rows_of(games) FROM spot_checks WHERE checker_id = NEW.id;
    RETURN NULL;
END $$;

CREATE FUNCTION renew_rows_of(run_ids text[]) RETURNS void
    LANGUAGE sql
    AS $$
    UPDATE row_versions SET version = DEFAULT
    WHERE (game, deck, stake, target_ante, model_id) IN (
        SELECT game, deck, stake, target_ante, model_id FROM runs WHERE id = ANY(run_ids)
    )
$$;

CREATE FUNCTION renew_submitter() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE row_versions SET version = DEFAULT
    WHERE (game, deck, stake, target_ante, model_id) IN (
        SELECT game, deck, stake, target_ante, model_id FROM runs WHERE submitter_id = NEW.id
    );
    RETURN NULL;
END $$;

CREATE FUNCTION renew_versions() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO row_versions SELECT DISTINCT game, deck, stake, target_ante, model_id FROM changed ORDER BY 1, 2, 3, 4, 5
    ON CONFLICT ON CONSTRAINT row_versions_pkey DO UPDATE SET version = DEFAULT;
    RETURN NULL;
END $$;

CREATE FUNCTION settle_line(this_line bytea, from_number bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION settle_open_lines() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM settle_line(line, min(number)) FROM hosted_games WHERE status = 'open' GROUP BY line;
    RETURN NULL;
END $$;

CREATE FUNCTION settle_repeats(families text[]) RETURNS integer
    LANGUAGE plpgsql
    AS $$
DECLARE
    run       record;
    original  text;
    freed     integer := 0;
    numbers   bigint[];
    originals text[];
BEGIN
    FOR run IN
        SELECT * FROM (
            SELECT number, trusted, run_hash, trail, stem, repeats,
                count(*) OVER (PARTITION BY family_of(trail, run_hash)) AS relatives
            FROM runs JOIN submitters ON submitters.id = submitter_id WHERE family_of(trail, run_hash) = ANY(families)
        ) AS members
        WHERE relatives > 1 OR repeats IS NOT NULL ORDER BY trusted DESC, number
    LOOP
        original := original_of(run.number, run.trusted, run.run_hash, run.trail, run.stem);
        IF original <> run.repeats THEN  -- Still a repeat, so no other run depends on it, and it can wait.
            numbers := array_append(numbers, run.number);
            originals := array_append(originals, original);
        ELSIF original IS DISTINCT FROM run.repeats THEN
            UPDATE runs SET repeats = original WHERE number = run.number;
            freed := freed + (original IS NULL)::integer;
        END IF;
    END LOOP;
    UPDATE runs SET repeats = moved.id FROM unnest(numbers, originals) AS moved (number, id)
    WHERE runs.number = moved.number;
    RETURN freed;
END $$;

CREATE FUNCTION settle_twins() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM runs WHERE run_hash = NEW.run_hash AND number <> NEW.number) THEN
        PERFORM settle_repeats(ARRAY[family_of(NEW.trail, NEW.run_hash)]);
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION tag_official() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.official := is_official(NEW.eval_version, NEW.code_hash, NEW.client_score_agrees);
    RETURN NEW;
END $$;

CREATE FUNCTION take_turn(buckets bytea[], hourly integer[], sweep boolean) RETURNS double precision
    LANGUAGE plpgsql
    AS $$
DECLARE
    moment double precision;
    wait   double precision;
BEGIN
    PERFORM pg_advisory_xact_lock(403 /* RATE_BUCKET */, lock)
    FROM (SELECT hashtext(encode(name, 'hex')) AS lock FROM unnest(buckets) AS name ORDER BY 1) AS locks;
    moment := extract(epoch FROM clock_timestamp());
    SELECT greatest(0, max(full_at - moment - (3600 - 3600::float8 / most))) INTO wait
    FROM unnest(buckets, hourly) AS asked (bucket, most) JOIN rate_buckets USING (bucket);
    IF wait = 0 THEN
        INSERT INTO rate_buckets
        SELECT bucket, moment + 3600::float8 / most FROM unnest(buckets, hourly) AS asked (bucket, most)
        ON CONFLICT (bucket) DO UPDATE SET full_at = excluded.full_at + greatest(0, rate_buckets.full_at - moment);
    END IF;
    IF sweep THEN
        DELETE FROM rate_buckets
        WHERE bucket IN (SELECT bucket FROM rate_buckets WHERE full_at < moment FOR UPDATE SKIP LOCKED);
    END IF;
    RETURN wait;
END $$;
