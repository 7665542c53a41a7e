CREATE TABLE assets (
    number       BIGINT PRIMARY KEY,
    workspace    TEXT NOT NULL,
    id           TEXT NOT NULL,
    agent        TEXT, -- Set if it holds that agent's definition.knowledge.
    display_name TEXT NOT NULL,
    newest       TEXT NOT NULL, -- A version.
    documents    BIGINT NOT NULL, -- How many have been numbered.
    created_by   TEXT NOT NULL,
    UNIQUE (workspace, id),
    FOREIGN KEY (workspace, agent) REFERENCES agents ON DELETE CASCADE
);

-- A changed file is another document, so that an earlier version keeps its own.
CREATE TABLE asset_documents (
    asset      BIGINT NOT NULL REFERENCES assets ON DELETE CASCADE,
    number     BIGINT NOT NULL,
    id         TEXT NOT NULL,
    name       TEXT NOT NULL,
    digest     TEXT NOT NULL,
    size       BIGINT NOT NULL,
    chunks     BIGINT NOT NULL,
    problem    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (asset, number),
    UNIQUE (asset, id)
);

CREATE TABLE asset_versions (
    asset   BIGINT NOT NULL REFERENCES assets ON DELETE CASCADE,
    version TEXT NOT NULL,
    members TEXT NOT NULL, -- A number in hex, with a bit for each document's number.
    PRIMARY KEY (asset, version)
);

-- A chunk's id is made of its asset's number, its document's, and its place there.
CREATE TABLE asset_chunks (
-- sqlite:     id      INTEGER PRIMARY KEY,
-- postgres:     id      BIGINT PRIMARY KEY,
    heading TEXT NOT NULL,
    page    BIGINT NOT NULL,
    content TEXT NOT NULL,
    asset   BIGINT NOT NULL REFERENCES assets ON DELETE CASCADE
);
CREATE INDEX asset_chunks_by_asset ON asset_chunks (asset);

-- sqlite: CREATE VIRTUAL TABLE asset_words USING fts5(words, content='', contentless_delete=1, tokenize='porter ascii');
-- sqlite: CREATE TRIGGER asset_chunk_deleted AFTER DELETE ON asset_chunks BEGIN DELETE FROM asset_words WHERE rowid = old.id; END;
-- postgres: CREATE TABLE asset_words (id BIGINT PRIMARY KEY REFERENCES asset_chunks ON DELETE CASCADE, words TSVECTOR NOT NULL);
-- postgres: CREATE INDEX asset_words_by_word ON asset_words USING GIN (words);
