CREATE TABLE participants (
  workspace TEXT NOT NULL,
  id        TEXT NOT NULL,
  name_key  TEXT NOT NULL,
  version   BIGINT NOT NULL,
  document  TEXT NOT NULL, -- JSON
  PRIMARY KEY (workspace, id)
);
CREATE INDEX participants_named ON participants (workspace, name_key);

CREATE TABLE participant_bindings (
  workspace   TEXT NOT NULL,
  agent       TEXT NOT NULL,
  participant TEXT NOT NULL,
  document    TEXT NOT NULL, -- JSON
  PRIMARY KEY (workspace, agent, participant),
  FOREIGN KEY (workspace, agent) REFERENCES agents (workspace, id) ON DELETE CASCADE,
  FOREIGN KEY (workspace, participant) REFERENCES participants (workspace, id) ON DELETE CASCADE
);

CREATE TABLE slot_bindings (
  workspace   TEXT NOT NULL,
  agent       TEXT NOT NULL,
  slot        TEXT NOT NULL,
  participant TEXT,
  document    TEXT NOT NULL, -- JSON
  PRIMARY KEY (workspace, agent, slot),
  FOREIGN KEY (workspace, agent) REFERENCES agents (workspace, id) ON DELETE CASCADE,
  FOREIGN KEY (workspace, participant) REFERENCES participants (workspace, id) ON DELETE CASCADE
);

CREATE TABLE capabilities (
  workspace TEXT NOT NULL,
  id        TEXT NOT NULL,
  name_key  TEXT NOT NULL,
  document  TEXT NOT NULL, -- JSON
  PRIMARY KEY (workspace, id),
  UNIQUE (workspace, name_key)
);

CREATE TABLE consult_pins (
  workspace   TEXT NOT NULL,
  id          TEXT NOT NULL,
  agent       TEXT NOT NULL,
  capability  TEXT NOT NULL,
  participant TEXT NOT NULL,
  created_at  BIGINT NOT NULL,
  PRIMARY KEY (workspace, id),
  UNIQUE (workspace, agent, capability),
  FOREIGN KEY (workspace, capability) REFERENCES capabilities (workspace, id) ON DELETE CASCADE,
  FOREIGN KEY (workspace, agent, participant) REFERENCES participant_bindings (workspace, agent, participant) ON DELETE CASCADE
);
