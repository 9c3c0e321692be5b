-- Nothing here refers to a run: a snapshot keeps its own copies, which only a purge changes.
CREATE TABLE snapshots (
    number    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name      text NOT NULL,
    manifest  text NOT NULL,  -- as in its zip
    sha256    text NOT NULL,  -- of its zip
    size      bigint NOT NULL,
    withdrawn text[] NOT NULL DEFAULT '{}'  -- the ids of the runs that were purged
);

CREATE UNIQUE INDEX snapshots_by_name ON snapshots (lower(name));

-- Kept deflated, since another zlib could give other bytes. Snapshots share the files that they have in common.
CREATE TABLE snapshot_files (
    sha256 text PRIMARY KEY,  -- this and the next two are of the file unpacked
    size   bigint NOT NULL,
    crc    bigint NOT NULL,
    body   bytea NOT NULL
);

ALTER TABLE snapshot_files ALTER body SET STORAGE EXTERNAL;

CREATE TABLE snapshot_members (
    snapshot bigint REFERENCES snapshots,
    place    bigint,  -- its order in the zip
    path     text NOT NULL,
    file     text NOT NULL REFERENCES snapshot_files,
    PRIMARY KEY (snapshot, place)
);

CREATE INDEX snapshot_members_by_path ON snapshot_members (path);
CREATE INDEX snapshot_members_by_file ON snapshot_members (file);
