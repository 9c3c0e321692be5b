-- A handle belongs to the key that first used it.
CREATE TABLE handles (
    folded       text PRIMARY KEY,  -- case folded and normalised
    submitter_id bigint NOT NULL REFERENCES submitters ON DELETE CASCADE
);

ALTER TABLE runs ADD fingerprint bytea;  -- of a long game's effective moves
CREATE INDEX runs_by_fingerprint ON runs (fingerprint, number) WHERE fingerprint IS NOT NULL;

-- Settles who sent a run and what came before it, for the statement that inserts it. The sender is `known_id`, or
-- else the owner of `sent_key`, or else anonymous. The locks last until that statement commits, and each query here
-- sees what was committed while it waited, so racing submissions get the answers that they would get in turn.
CREATE FUNCTION arrive(
    run_id text, sent_hash text, known_id bigint, sent_key bytea, new_pseudonym text, sent_handle text, moves bytea,
    OUT sender bigint, OUT sender_name text, OUT barred boolean, OUT earlier text, OUT handle_taken boolean,
    OUT repeated text
) LANGUAGE plpgsql AS $$
BEGIN
    handle_taken := false;
    IF sent_key IS NULL THEN
        SELECT id, pseudonym, blocked AND known_id IS NULL INTO sender, sender_name, barred
        FROM submitters WHERE id = coalesce(known_id, 0);
    ELSE
        SELECT id, pseudonym, blocked INTO sender, sender_name, barred FROM submitters WHERE key_hash = sent_key;
    END IF;
    sender_name := coalesce(sender_name, new_pseudonym);
    barred := coalesce(barred, false);
    IF barred THEN RETURN; END IF;

    PERFORM pg_advisory_xact_lock(401, hashtext(run_id));
    SELECT id INTO earlier FROM runs WHERE run_hash = sent_hash OR id = run_id ORDER BY run_hash <> sent_hash LIMIT 1;
    IF FOUND THEN RETURN; END IF;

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

    IF moves IS NOT NULL THEN
        PERFORM pg_advisory_xact_lock(402, hashtext(encode(moves, 'hex')));
        SELECT id INTO repeated FROM runs WHERE fingerprint = moves ORDER BY number LIMIT 1;
    END IF;
END $$;

-- Addresses are hashed with this, so that every replica counts an address in the same bucket.
CREATE TABLE address_secret (secret bytea NOT NULL);
INSERT INTO address_secret VALUES (uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()));

-- A bucket holds an hour's requests and refills evenly. One that is full again needs no row.
CREATE UNLOGGED TABLE rate_buckets (
    bucket  bytea PRIMARY KEY,
    full_at double precision NOT NULL  -- in seconds since 1970
);

-- Takes one request from each bucket and gives 0, or takes nothing and gives the seconds to wait.
CREATE FUNCTION take_turn(buckets bytea[], hourly integer[], sweep boolean) RETURNS double precision
LANGUAGE plpgsql AS $$
DECLARE
    moment double precision;
    wait   double precision;
BEGIN
    PERFORM pg_advisory_xact_lock(403, lock)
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
