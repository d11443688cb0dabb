-- The board's cards, order, options and runs. A deleted one stays, without a body, so that every
-- process can catch up by revision.
CREATE TABLE board (
    kind     TEXT NOT NULL,
    id       TEXT NOT NULL,
    revision INTEGER NOT NULL,
    body     BLOB,
    PRIMARY KEY (kind, id)
) STRICT;
CREATE INDEX board_by_revision ON board (revision);

-- Tells this store's revisions from those of one that it replaced.
CREATE TABLE origin (id INTEGER NOT NULL) STRICT;
INSERT INTO origin VALUES (random());
