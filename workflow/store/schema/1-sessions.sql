CREATE TABLE sessions (
    number    INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL, -- the project's folder, relative to the one in the main worktree
    archived  INTEGER NOT NULL,
    document  TEXT NOT NULL
) STRICT;

CREATE UNIQUE INDEX one_active_session ON sessions (workspace) WHERE NOT archived;
