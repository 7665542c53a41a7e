-- What of the serving machine the operator lets a workspace use: a variable or a catalog tool.
CREATE TABLE allowances (
    workspace TEXT NOT NULL,
    kind      TEXT NOT NULL,
    name      TEXT NOT NULL,
    PRIMARY KEY (workspace, kind, name)
);

-- It gets its one row when the database first holds several workspaces. Until then, nothing needs an allowance.
CREATE TABLE allowances_enforced (id INTEGER PRIMARY KEY);
