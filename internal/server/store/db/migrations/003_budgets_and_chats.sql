CREATE TABLE budgets (
    workspace   TEXT NOT NULL,
    agent       TEXT NOT NULL,
    origin      TEXT NOT NULL,
    period      TEXT NOT NULL,
    amount      DOUBLE PRECISION NOT NULL,
    thresholds  TEXT NOT NULL, -- JSON
    enforced    BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL,
    modified_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, agent, origin, period),
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);

-- Kept by day, so that checking a budget reads no run.
CREATE TABLE spending (
    workspace TEXT NOT NULL,
    agent     TEXT NOT NULL,
    origin    TEXT NOT NULL,
    day_start BIGINT NOT NULL,
    cost      DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (workspace, agent, origin, day_start),
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);

-- A deleted chat keeps its row, with no runs, so that watchers hear of it.
CREATE TABLE chats (
    workspace  TEXT NOT NULL,
    agent      TEXT NOT NULL,
    author     TEXT NOT NULL,
    id         TEXT NOT NULL,
    name       TEXT NOT NULL, -- JSON
    messages   INTEGER NOT NULL,
    version    INTEGER NOT NULL,
    changed_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, agent, author, id),
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);
CREATE INDEX chats_by_time ON chats (workspace, agent, author, changed_at, id);

CREATE INDEX runs_by_revision ON runs (workspace, agent, origin, revision, start_time, id);
