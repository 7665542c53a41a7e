-- The most that one model call cost that day, or 0 if that is not known.
ALTER TABLE spending ADD COLUMN dearest DOUBLE PRECISION NOT NULL DEFAULT 0;

-- What model calls that are under way may cost. A row lapses unless its process renews it.
CREATE TABLE reservations (
    id         TEXT NOT NULL,
    workspace  TEXT NOT NULL,
    agent      TEXT NOT NULL,
    origin     TEXT NOT NULL,
    amount     DOUBLE PRECISION NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (id, origin),
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);
CREATE INDEX reservations_of_agent ON reservations (workspace, agent);

-- Whose turn it is to apply.
CREATE TABLE apply_turns (
    workspace  TEXT NOT NULL PRIMARY KEY,
    id         TEXT NOT NULL,
    taken_by   TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
