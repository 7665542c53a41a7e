CREATE TABLE triggers (
    workspace   TEXT NOT NULL,
    id          TEXT NOT NULL,
    name_hash   TEXT NOT NULL,
    settings    TEXT NOT NULL, -- JSON
    creator     TEXT NOT NULL,
    key_hash    TEXT NOT NULL,
    next_at     BIGINT,
    fired_at    BIGINT,
    created_at  BIGINT NOT NULL,
    modified_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, id),
    UNIQUE (workspace, name_hash)
);
CREATE INDEX triggers_due ON triggers (next_at);

CREATE TABLE trigger_bindings (
    workspace  TEXT NOT NULL,
    trigger_id TEXT NOT NULL,
    agent      TEXT NOT NULL,
    mappings   TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, trigger_id, agent),
    FOREIGN KEY (workspace, trigger_id) REFERENCES triggers ON DELETE CASCADE,
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);

-- An event's id comes from its instant or its delivery id, so each has one row.
CREATE TABLE trigger_events (
    workspace  TEXT NOT NULL,
    trigger_id TEXT NOT NULL,
    id         TEXT NOT NULL,
    settled    BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    content    TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, trigger_id, id),
    FOREIGN KEY (workspace, trigger_id) REFERENCES triggers ON DELETE CASCADE
);
CREATE INDEX trigger_events_by_time ON trigger_events (workspace, trigger_id, created_at, id);

-- A row is written in the transaction that starts its run.
CREATE TABLE trigger_runs (
    workspace  TEXT NOT NULL,
    trigger_id TEXT NOT NULL,
    event      TEXT NOT NULL,
    agent      TEXT NOT NULL,
    run        TEXT NOT NULL,
    PRIMARY KEY (workspace, trigger_id, event, agent),
    FOREIGN KEY (workspace, trigger_id, event) REFERENCES trigger_events ON DELETE CASCADE
);
