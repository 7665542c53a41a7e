-- How often a run has outlived its owner since it started or was last resumed.
ALTER TABLE runs ADD COLUMN rescues INTEGER NOT NULL DEFAULT 0;
CREATE INDEX runs_in_progress ON runs (status) WHERE status = 'IN_PROGRESS';
