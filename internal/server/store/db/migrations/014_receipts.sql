-- The answers to writes that were sent under an Idempotency-Key.
CREATE TABLE receipts (
    workspace   TEXT   NOT NULL,
    key_id      TEXT   NOT NULL,
    id          TEXT   NOT NULL, -- A hash of the Idempotency-Key.
    fingerprint TEXT   NOT NULL,
    answer      TEXT,            -- JSON; NULL until the write has ended.
    expires_at  BIGINT NOT NULL,
    PRIMARY KEY (workspace, key_id, id)
);

CREATE INDEX receipts_by_expiry ON receipts (expires_at);
