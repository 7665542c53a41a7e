ALTER TABLE agents ADD COLUMN respond_to TEXT NOT NULL DEFAULT '"owner"'; -- JSON
