CREATE TABLE triggers (
  workspace TEXT NOT NULL,
  id        TEXT NOT NULL,
  name_hash TEXT NOT NULL,
  version   BIGINT NOT NULL,
  next_at   BIGINT,
  fired_at  BIGINT,
  key_hash  TEXT NOT NULL,
  creator   TEXT NOT NULL,
  document  TEXT NOT NULL,
  PRIMARY KEY (workspace, id),
  UNIQUE (workspace, name_hash)
);
CREATE INDEX triggers_due ON triggers (next_at);

CREATE TABLE trigger_events (
  workspace  TEXT NOT NULL,
  trigger_id TEXT NOT NULL,
  occasion   TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  document   TEXT NOT NULL,
  PRIMARY KEY (workspace, trigger_id, occasion),
  FOREIGN KEY (workspace, trigger_id) REFERENCES triggers (workspace, id) ON DELETE CASCADE
);
CREATE INDEX trigger_events_newest ON trigger_events (workspace, trigger_id, created_at);
