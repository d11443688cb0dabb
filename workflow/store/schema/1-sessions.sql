CREATE TABLE sessions (
    number    INTEGER PRIMARY KEY,
    workspace TEXT NOT NULL,
    archived  INTEGER NOT NULL DEFAULT 0,
    document  TEXT NOT NULL
) STRICT;

CREATE UNIQUE INDEX one_active_session ON sessions (workspace) WHERE NOT archived;
