-- Times are Unix milliseconds. A column marked JSON holds JSON text.

CREATE TABLE agents (
    workspace        TEXT NOT NULL,
    id               TEXT NOT NULL,
    display_name     TEXT NOT NULL, -- JSON
    description      TEXT NOT NULL, -- JSON
    tags             TEXT NOT NULL, -- JSON
    type             TEXT NOT NULL, -- JSON
    current_revision INTEGER NOT NULL DEFAULT 0,
    last_revision    INTEGER NOT NULL DEFAULT 0,
    created_by       TEXT NOT NULL,
    created_at       BIGINT NOT NULL,
    modified_at      BIGINT NOT NULL,
    PRIMARY KEY (workspace, id)
);

CREATE TABLE revisions (
    workspace        TEXT NOT NULL,
    agent            TEXT NOT NULL,
    number           INTEGER NOT NULL,
    comment          TEXT NOT NULL, -- JSON
    created_by       TEXT NOT NULL,
    created_at       BIGINT NOT NULL,
    last_deployed_at BIGINT,
    body             TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, agent, number),
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);

-- A discarded draft keeps its row, with head 0, so that its version never repeats.
CREATE TABLE drafts (
    workspace     TEXT NOT NULL,
    agent         TEXT NOT NULL,
    author        TEXT NOT NULL,
    base_revision INTEGER NOT NULL,
    version       INTEGER NOT NULL,
    head          INTEGER NOT NULL,
    updated_at    BIGINT NOT NULL,
    PRIMARY KEY (workspace, agent, author, base_revision),
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);

CREATE TABLE draft_snapshots (
    workspace     TEXT NOT NULL,
    agent         TEXT NOT NULL,
    author        TEXT NOT NULL,
    base_revision INTEGER NOT NULL,
    seq           INTEGER NOT NULL,
    created_at    BIGINT NOT NULL,
    body          TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, agent, author, base_revision, seq),
    FOREIGN KEY (workspace, agent, author, base_revision) REFERENCES drafts ON DELETE CASCADE
);

-- Kept narrow, as lists read it. What is large is in the tables below.
CREATE TABLE runs (
    workspace        TEXT NOT NULL,
    id               TEXT NOT NULL,
    agent            TEXT NOT NULL,
    revision         INTEGER NOT NULL,
    origin           TEXT NOT NULL,
    started_by       TEXT NOT NULL,
    session_id       TEXT NOT NULL,
    status           TEXT NOT NULL,
    start_time       BIGINT NOT NULL,
    end_time         BIGINT,
    tally            TEXT NOT NULL, -- JSON
    error            TEXT,          -- JSON
    owner            TEXT NOT NULL,
    machine          TEXT NOT NULL,
    epoch            INTEGER NOT NULL,
    heartbeat        BIGINT NOT NULL,
    cancel_requested BOOLEAN NOT NULL DEFAULT FALSE,
    last_entry       INTEGER NOT NULL DEFAULT 0,
    last_frame       INTEGER NOT NULL DEFAULT 0,
    resumed_after    INTEGER NOT NULL DEFAULT 0, -- The last frame before the latest resumption.
    PRIMARY KEY (workspace, id),
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);
CREATE INDEX runs_by_time ON runs (workspace, agent, origin, start_time, id);
CREATE INDEX runs_by_status ON runs (workspace, agent, origin, status, start_time, id);
CREATE INDEX runs_by_session ON runs (workspace, agent, session_id, start_time, id);

CREATE TABLE run_inputs (
    workspace TEXT NOT NULL,
    run       TEXT NOT NULL,
    input     TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, run),
    FOREIGN KEY (workspace, run) REFERENCES runs ON DELETE CASCADE
);

CREATE TABLE journal (
    workspace TEXT NOT NULL,
    run       TEXT NOT NULL,
    seq       INTEGER NOT NULL,
    entry     TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, run, seq),
    FOREIGN KEY (workspace, run) REFERENCES runs ON DELETE CASCADE
);

CREATE TABLE frames (
    workspace TEXT NOT NULL,
    run       TEXT NOT NULL,
    seq       INTEGER NOT NULL,
    name      TEXT NOT NULL,
    data      TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, run, seq),
    FOREIGN KEY (workspace, run) REFERENCES runs ON DELETE CASCADE
);
