-- No index holds remembered text, so that it has one place to be erased from.
CREATE TABLE memories (
    workspace    TEXT NOT NULL,
    agent        TEXT NOT NULL,
    id           TEXT NOT NULL,
    realm        TEXT NOT NULL,
    subject      TEXT NOT NULL,
    subject_name TEXT NOT NULL, -- JSON
    note         TEXT NOT NULL, -- JSON
    created_at   BIGINT NOT NULL,
    modified_at  BIGINT NOT NULL,
    PRIMARY KEY (workspace, agent, id),
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);
CREATE INDEX memories_by_subject ON memories (workspace, agent, subject, realm, modified_at, id);
