-- A gate is a run's wait for a person: an approval or a consult.
CREATE TABLE gates (
    workspace  TEXT NOT NULL,
    id         TEXT NOT NULL,
    agent      TEXT NOT NULL,
    run        TEXT NOT NULL,
    kind       TEXT NOT NULL,
    status     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    content    TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, id),
    FOREIGN KEY (workspace, run) REFERENCES runs ON DELETE CASCADE
);
CREATE INDEX gates_by_expiry ON gates (status, expires_at);
CREATE INDEX gates_by_time ON gates (workspace, kind, status, created_at, id);
CREATE INDEX gates_by_run ON gates (workspace, run);

-- The audit log outlives its agent.
CREATE TABLE gate_events (
    workspace  TEXT NOT NULL,
    agent      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    id         TEXT NOT NULL,
    content    TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, agent, created_at, id)
);

CREATE TABLE topics (
    workspace   TEXT NOT NULL,
    id          TEXT NOT NULL,
    agent       TEXT NOT NULL,
    origin      TEXT NOT NULL,
    started_by  TEXT NOT NULL,
    participant TEXT NOT NULL,
    goal        TEXT NOT NULL, -- JSON
    is_sandbox  BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL,
    active_at   BIGINT NOT NULL,
    PRIMARY KEY (workspace, id),
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);
CREATE INDEX topics_by_time ON topics (workspace, agent, active_at, id);

CREATE TABLE messages (
    workspace  TEXT NOT NULL,
    topic      TEXT NOT NULL,
    seq        INTEGER NOT NULL,
    id         BIGINT NOT NULL,
    content    TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, topic, seq),
    UNIQUE (workspace, id),
    FOREIGN KEY (workspace, topic) REFERENCES topics ON DELETE CASCADE
);

CREATE TABLE sandboxes (
    workspace TEXT NOT NULL,
    id        TEXT NOT NULL,
    agent     TEXT NOT NULL,
    opened_by TEXT NOT NULL,
    closed    BOOLEAN NOT NULL,
    run       TEXT NOT NULL, -- The current turn's, or ''.
    settings  TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, id),
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);
