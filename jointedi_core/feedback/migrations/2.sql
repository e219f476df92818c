-- The queue is dealt by priority. Flags that have none rank as Flag.rank says.
ALTER TABLE items ADD COLUMN priority REAL NOT NULL DEFAULT 0.5;
UPDATE items SET priority = 0.9, severity = 'coded'
WHERE item IN (SELECT item FROM flags WHERE json_extract(record, '$.area') = 'self_harm');
UPDATE items SET priority = 0.1 WHERE severity = 'polite';
DROP INDEX waiting;
CREATE INDEX waiting ON items (priority DESC, seen_at, severity, category, language, reviewed) WHERE NOT reviewed;

-- The platform's own id of a post that we know by another, so that erasure by either works.
CREATE TABLE aliases (alias TEXT NOT NULL, post_id TEXT NOT NULL, PRIMARY KEY (alias, post_id)) WITHOUT ROWID;
CREATE INDEX aliases_by_post ON aliases (post_id);
