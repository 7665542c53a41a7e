-- A secret is never stored, only its SHA-256. A time of 0 means never.
CREATE TABLE api_keys (
    workspace    TEXT NOT NULL,
    id           TEXT NOT NULL,
    secret_hash  TEXT NOT NULL UNIQUE,
    content      TEXT NOT NULL, -- JSON
    created_at   BIGINT NOT NULL,
    revoked_at   BIGINT NOT NULL,
    last_used_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, id)
);

-- A login has no workspace until an admin approves it, and its key is made
-- only when it is collected.
CREATE TABLE logins (
    secret_hash TEXT PRIMARY KEY,
    user_code   TEXT NOT NULL UNIQUE,
    request     TEXT NOT NULL, -- JSON
    expires_at  BIGINT NOT NULL,
    workspace   TEXT NOT NULL,
    approved    TEXT NOT NULL -- JSON
);
