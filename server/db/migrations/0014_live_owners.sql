-- A game's id is public while it is played, so anyone can name a run after it. These tell its own run from theirs.
ALTER TABLE live_events
    ADD submitter text,  -- the pseudonym of the key that came with the event, if one did
    ADD seed      text,  -- of a result
    ADD outcome   text;  -- of a result
