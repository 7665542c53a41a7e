-- A config names its key, or says that the keychain has it. No column holds one.
CREATE TABLE provider_configs (
    workspace  TEXT NOT NULL,
    id         TEXT NOT NULL,
    provider   TEXT NOT NULL,
    name       TEXT NOT NULL,
    address    TEXT NOT NULL, -- Empty for the provider's own.
    key_env    TEXT NOT NULL,
    key_stored BOOLEAN NOT NULL,
    prices     TEXT NOT NULL, -- JSON
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, id),
    UNIQUE (workspace, name)
);
