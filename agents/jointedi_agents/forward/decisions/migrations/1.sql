CREATE TABLE decisions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL CHECK (state IN ('due', 'refused', 'done')),
    noted_at REAL NOT NULL,
    -- Both are dropped once it is done. Its `id` is then enough to tell a repeat.
    record TEXT,
    refusal TEXT,
    post_id TEXT AS (json_extract(record, '$.post_id')),
    at_risk INTEGER AS (json_extract(record, '$.urgency') IS 'at_risk')
);
CREATE INDEX decisions_by_post ON decisions (post_id) WHERE post_id IS NOT NULL;
CREATE INDEX decisions_by_state ON decisions (state, at_risk DESC, number);
CREATE INDEX decisions_by_age ON decisions (state, noted_at);

-- As in the feedback store.
CREATE TABLE erasures (subject BLOB PRIMARY KEY, until REAL NOT NULL) WITHOUT ROWID;
