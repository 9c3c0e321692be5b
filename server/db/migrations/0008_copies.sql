-- A long game's `shared_scoring.repeats.Trail`. `copies.py` fills it for the runs that are already stored.
-- It takes the place of `fingerprint`, which older runs keep and nothing reads.
ALTER TABLE runs ADD trail bytea, ADD stem integer, ADD cut_short boolean;
DROP INDEX runs_by_fingerprint;

-- An exact copy must not keep a run from its own submitter, so two submitters may each have one with the same hash.
ALTER TABLE runs DROP CONSTRAINT runs_run_hash_key, ADD UNIQUE (run_hash, submitter_id);

-- Runs can repeat each other only within a family: long games with one opening, or short ones with one hash.
CREATE FUNCTION family_of(trail bytea, run_hash text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(encode(substring(trail FOR 16), 'hex'), run_hash)
$$;

CREATE INDEX runs_by_family ON runs (family_of(trail, run_hash));

-- Only runs that may count are in it, so a game that was copied a thousand times is still found in one step.
CREATE INDEX runs_by_trail ON runs (trail)
    WHERE trail IS NOT NULL AND NOT hidden AND outcome IN ('won', 'lost', 'stuck')
        AND (vouched OR (evidence = 'replayed' AND NOT held_back AND repeats IS NULL));

-- The id of the run that the one at `place` repeats: the first that counts, is earlier, and has its hash or passes
-- `Trail.repeats`. A trusted run yields only to a trusted one, and has the better right to its hash even if it is later.
CREATE FUNCTION original_of(place bigint, by_trusted boolean, its_hash text, its_trail bytea, its_stem integer)
RETURNS text LANGUAGE plpgsql STABLE AS $$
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

-- Works out again which runs of these families are repeats, and gives the number that no longer are. Trusted runs go
-- first, since they depend on no others.
CREATE FUNCTION settle_repeats(families text[]) RETURNS integer LANGUAGE plpgsql AS $$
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

CREATE FUNCTION settle_twins() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM runs WHERE run_hash = NEW.run_hash AND number <> NEW.number) THEN
        PERFORM settle_repeats(ARRAY[family_of(NEW.trail, NEW.run_hash)]);
    END IF;
    RETURN NULL;
END $$;

-- The one arrival that can change an earlier run: a trusted submitter's, after an exact copy of it.
CREATE TRIGGER settle_twins AFTER INSERT ON runs FOR EACH ROW EXECUTE FUNCTION settle_twins();

DROP FUNCTION arrive;

-- Settles who sent a run and what came before it, for the statement that inserts it. The sender is `known_id`, or
-- else the owner of `sent_key`, or else anonymous. The locks last until that statement commits, and each query here
-- sees what was committed while it waited, so racing submissions get the answers that they would get in turn.
CREATE FUNCTION arrive(
    run_id text, sent_hash text, known_id bigint, sent_key bytea, new_pseudonym text, sent_handle text,
    sent_trail bytea, sent_stem integer,
    OUT sender bigint, OUT sender_name text, OUT barred boolean, OUT earlier text, OUT handle_taken boolean,
    OUT repeated text, OUT new_id text
) LANGUAGE plpgsql AS $$
DECLARE
    by_trusted boolean;
    second_id  text;
BEGIN
    -- For the triggers too. On a new board they would keep plans made for an empty table, and read every run each time.
    PERFORM set_config('enable_seqscan', 'off', true);
    handle_taken := false;
    -- Before the sender is read, since a new key may be racing itself.
    PERFORM pg_advisory_xact_lock(401, hashtext(run_id));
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
        PERFORM pg_advisory_xact_lock(402, hashtext(family_of(sent_trail, sent_hash)));
        repeated := original_of(9223372036854775807, by_trusted, sent_hash, sent_trail, sent_stem);
    END IF;
    -- `settle_twins` may change the rows of several models, so two of them at once could deadlock.
    IF EXISTS (SELECT FROM runs WHERE run_hash = sent_hash) THEN
        PERFORM pg_advisory_xact_lock(408, 0);
    END IF;
END $$;
