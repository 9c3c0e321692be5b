-- A game as the public reads it, made when it is first opened. All of it can be derived again.
-- It refers to `transcripts`, so that making it never locks a row of `runs`.
CREATE TABLE published (
    run      bigint REFERENCES transcripts (run) ON DELETE CASCADE,
    edition  text,            -- the release that redacted it; another makes it anew
    contents bytea NOT NULL,  -- where each part lies, as JSON
    PRIMARY KEY (run, edition)
);

CREATE TABLE published_pieces (
    run     bigint,
    edition text,
    place   integer,
    body    bytea NOT NULL,  -- zstd
    PRIMARY KEY (run, edition, place),
    FOREIGN KEY (run, edition) REFERENCES published ON DELETE CASCADE
);

ALTER TABLE published_pieces ALTER body SET STORAGE EXTERNAL;
