-- Times are Unix milliseconds, and 0 where there is none.

CREATE TABLE runs (
    number  INTEGER PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    dir     TEXT NOT NULL,
    status  TEXT NOT NULL,
    exit    TEXT NOT NULL DEFAULT '',
    error   TEXT NOT NULL DEFAULT '',
    created INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    input   BLOB,
    output  BLOB
) STRICT;
CREATE INDEX runs_by_kind ON runs (kind, number);

-- Apart from runs, so that listing them does not read this.
CREATE TABLE definitions (
    run   TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    shape BLOB,
    spec  BLOB
) STRICT;

CREATE TABLE steps (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    run          TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    parent       INTEGER NOT NULL,
    branch       INTEGER NOT NULL,
    number       INTEGER NOT NULL,
    depth        INTEGER NOT NULL,
    path         TEXT NOT NULL,
    node         TEXT NOT NULL,
    kind         TEXT NOT NULL,
    status       TEXT NOT NULL,
    attempt      INTEGER NOT NULL,
    started      INTEGER NOT NULL,
    finished     INTEGER NOT NULL,
    wakes        INTEGER NOT NULL,
    session      TEXT NOT NULL,
    session_file TEXT NOT NULL,
    error        TEXT NOT NULL,
    prompt       TEXT NOT NULL,
    input        BLOB,
    detail       BLOB,
    output       BLOB
) STRICT;
CREATE INDEX steps_by_scope ON steps (run, parent, branch);

CREATE TABLE questions (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    run    TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    step   INTEGER NOT NULL,
    kind   TEXT NOT NULL,
    prompt TEXT NOT NULL,
    answer BLOB
) STRICT;

CREATE TABLE events (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    run  TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    step INTEGER NOT NULL,
    time INTEGER NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_run ON events (run);
CREATE INDEX transcripts ON events (step) WHERE kind NOT IN ('run', 'step');
