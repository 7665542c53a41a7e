-- What an admin has allowed: a user's use of a catalog tool, or a private address.
CREATE TABLE grants (
    workspace TEXT NOT NULL,
    kind      TEXT NOT NULL,
    subject   TEXT NOT NULL,
    grantee   TEXT NOT NULL,
    content   TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, kind, subject, grantee)
);

-- An admin's revision needs no grant. Every earlier one was the local owner's.
ALTER TABLE revisions ADD COLUMN by_admin BOOLEAN NOT NULL DEFAULT TRUE;
