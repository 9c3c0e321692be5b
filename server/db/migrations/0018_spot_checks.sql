-- Published spot checks. A check belongs to the entry that its games are in, so it follows them through merges and
-- changes of trust. `document` is what the checker sent, compressed, and `report` what the board made of it.
CREATE TABLE spot_checks (
    number     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id         text NOT NULL UNIQUE,  -- from the document's hash, so that a repeat adds nothing
    checked_at timestamptz NOT NULL DEFAULT now(),
    checker_id bigint NOT NULL REFERENCES submitters,
    games      text[] NOT NULL,  -- the ids of the runs that counted when it began
    result     text NOT NULL CHECK (result IN ('passed', 'failed', 'inconclusive')),
    report     bytea NOT NULL,
    document   bytea NOT NULL,
    retracted  boolean NOT NULL DEFAULT false
);

-- A check rests on its checker's word that the answers are the model's, so it stands only while that key is trusted.
CREATE VIEW standing_spot_checks AS
SELECT spot_checks.*, pseudonym AS checker FROM spot_checks JOIN submitters ON submitters.id = checker_id
WHERE NOT retracted AND trusted AND NOT blocked;

CREATE FUNCTION renew_rows_of(run_ids text[]) RETURNS void LANGUAGE sql AS $$
    UPDATE row_versions SET version = DEFAULT
    WHERE (game, deck, stake, target_ante, model_id) IN (
        SELECT game, deck, stake, target_ante, model_id FROM runs WHERE id = ANY(run_ids)
    )
$$;

CREATE FUNCTION renew_checked() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM renew_rows_of(NEW.games);
    RETURN NULL;
END $$;
CREATE TRIGGER checked AFTER INSERT OR UPDATE ON spot_checks FOR EACH ROW EXECUTE FUNCTION renew_checked();

CREATE FUNCTION renew_checker() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM renew_rows_of(games) FROM spot_checks WHERE checker_id = NEW.id;
    RETURN NULL;
END $$;
CREATE TRIGGER judged_as_checker AFTER UPDATE OF trusted, blocked ON submitters
FOR EACH ROW EXECUTE FUNCTION renew_checker();
