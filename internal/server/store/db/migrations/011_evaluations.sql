CREATE TABLE evaluations (
    workspace  TEXT NOT NULL,
    id         TEXT NOT NULL,
    agent      TEXT NOT NULL,
    status     TEXT NOT NULL,
    report     TEXT NOT NULL, -- JSON
    started_at BIGINT NOT NULL,
    alive_at   BIGINT NOT NULL,
    PRIMARY KEY (workspace, id),
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);
CREATE INDEX evaluations_by_time ON evaluations (workspace, agent, started_at, id);

CREATE TABLE evaluated_samples (
    workspace    TEXT NOT NULL,
    evaluation   TEXT NOT NULL,
    sample_index BIGINT NOT NULL,
    worse        BOOLEAN NOT NULL,
    result       TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, evaluation, sample_index),
    FOREIGN KEY (workspace, evaluation) REFERENCES evaluations ON DELETE CASCADE
);
