-- Only the process that raised the epoch last may save an evaluation.
ALTER TABLE evaluations ADD COLUMN epoch BIGINT NOT NULL DEFAULT 0;
-- An offered evaluation waits for a server to take it.
ALTER TABLE evaluations ADD COLUMN offered BOOLEAN NOT NULL DEFAULT FALSE;
-- How often it was taken from a dead server since it last finished a sample.
ALTER TABLE evaluations ADD COLUMN rescues BIGINT NOT NULL DEFAULT 0;

-- What a server needs to go on with an evaluation. It is kept until that ends.
CREATE TABLE evaluation_plans (
    workspace  TEXT NOT NULL,
    evaluation TEXT NOT NULL,
    plan       TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, evaluation),
    FOREIGN KEY (workspace, evaluation) REFERENCES evaluations ON DELETE CASCADE
);
