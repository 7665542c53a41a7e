-- An application's own id for the person whom a run served. It means something only together with started_by.
ALTER TABLE runs ADD COLUMN end_user TEXT NOT NULL DEFAULT '';
CREATE INDEX runs_by_end_user ON runs (workspace, started_by, end_user) WHERE end_user <> '';
