-- What became of each move of an ended hosted game, a few moves a piece. A repeated move is answered from here, since a
-- large transcript is slow to read. A game's pieces are made from its transcript when a move is first repeated.
CREATE TABLE hosted_replies (
    game    bigint NOT NULL REFERENCES hosted_games (number) ON DELETE CASCADE,
    piece   integer NOT NULL,
    replies bytea NOT NULL,
    PRIMARY KEY (game, piece)
);
