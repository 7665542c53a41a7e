CREATE TABLE datasets (
    workspace    TEXT NOT NULL,
    id           TEXT NOT NULL,
    name         TEXT NOT NULL, -- JSON
    sample_count BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    PRIMARY KEY (workspace, id),
    UNIQUE (workspace, name)
);

CREATE TABLE dataset_samples (
    workspace TEXT NOT NULL,
    dataset   TEXT NOT NULL,
    ordinal   BIGINT NOT NULL,
    record    TEXT, -- JSON: the execution that it was taken from, if any
    sample    TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, dataset, ordinal),
    UNIQUE (workspace, dataset, record),
    FOREIGN KEY (workspace, dataset) REFERENCES datasets ON DELETE CASCADE
);

CREATE TABLE metrics (
    workspace TEXT NOT NULL,
    name      TEXT NOT NULL, -- JSON
    metric    TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, name)
);
