-- The bytes of users' files and tools' images, once for each workspace.
CREATE TABLE attachments (
    workspace TEXT NOT NULL,
    digest    TEXT NOT NULL, -- SHA-256, in hex
    data      BYTEA NOT NULL,
    PRIMARY KEY (workspace, digest)
);

-- Bytes that no run links to can be deleted.
CREATE TABLE run_attachments (
    workspace TEXT NOT NULL,
    run       TEXT NOT NULL,
    digest    TEXT NOT NULL,
    PRIMARY KEY (workspace, run, digest),
    FOREIGN KEY (workspace, run) REFERENCES runs ON DELETE CASCADE,
    FOREIGN KEY (workspace, digest) REFERENCES attachments
);

CREATE INDEX run_attachments_by_digest ON run_attachments (workspace, digest);
