CREATE TABLE integrations (
    workspace  TEXT NOT NULL,
    id         TEXT NOT NULL,
    definition TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, id)
);

CREATE TABLE integration_tools (
    workspace   TEXT NOT NULL,
    integration TEXT NOT NULL,
    id          TEXT NOT NULL,
    definition  TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, integration, id),
    FOREIGN KEY (workspace, integration) REFERENCES integrations (workspace, id) ON DELETE CASCADE
);

-- A config says where its credential may go. The keychain holds the value.
CREATE TABLE integration_configs (
    workspace   TEXT NOT NULL,
    integration TEXT NOT NULL,
    id          TEXT NOT NULL,
    name        TEXT NOT NULL,
    parameters  TEXT NOT NULL, -- JSON
    auth_method TEXT NOT NULL,
    origin      TEXT NOT NULL, -- Empty with no credential.
    created_by  TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    PRIMARY KEY (workspace, id),
    UNIQUE (workspace, integration, name),
    FOREIGN KEY (workspace, integration) REFERENCES integrations (workspace, id) ON DELETE CASCADE
);
