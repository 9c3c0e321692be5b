-- The ids outlive a crash, which empties the table. They start at the clock, so that a viewer's last id from an
-- earlier database lies before them all.
CREATE SEQUENCE live_event_ids;
SELECT setval('live_event_ids', (extract(epoch FROM now()) * 1000000)::bigint);

-- The latest events of the games in play, on their way to every server's viewers. Nothing is derived from them.
CREATE UNLOGGED TABLE live_events (
    id          bigint PRIMARY KEY DEFAULT nextval('live_event_ids'),
    received_at timestamptz NOT NULL DEFAULT now(),
    game_id     text NOT NULL,
    body        text NOT NULL  -- one line of ASCII JSON; jsonb would refuse NUL and lone surrogates
);
