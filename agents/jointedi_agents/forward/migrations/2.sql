ALTER TABLE flags RENAME TO flags_1;

-- A flag that was chosen for the receiver. Its post's text is kept only until the receiver has it.
CREATE TABLE flags (
    flag_id TEXT PRIMARY KEY,
    post_id TEXT NOT NULL,
    -- The other id by which a retraction may name the post.
    platform_id TEXT,
    author_id TEXT,
    at_risk INTEGER NOT NULL,
    priority REAL NOT NULL,
    flag BLOB NOT NULL,
    -- Its fate: whether it stands, and what withdrew it or deleted its post.
    stands INTEGER NOT NULL,
    retraction BLOB,
    -- What the receiver last heard of it. `maybe` is from an attempt with no answer.
    told TEXT NOT NULL CHECK (told IN ('nothing', 'maybe', 'raised', 'post_deleted')),
    -- Of the latest notice about it.
    state TEXT NOT NULL CHECK (state IN ('due', 'refused', 'done')),
    refusal TEXT,
    -- Which record called for that notice, and when it was read.
    occasion TEXT NOT NULL,
    noted_at REAL NOT NULL
);
INSERT INTO flags SELECT
    flag_id, post_id, platform_id, json_extract(record, '$.author_id'),
    json_extract(record, '$.area') IN ('self_harm', 'eating_disorder')
        AND coalesce(json_extract(record, '$.priority'), 0.9) >= 0.9,
    coalesce(json_extract(record, '$.priority'), 0.5), flag, retraction IS NULL, retraction,
    iif(stands_at_receiver AND iif(state = 'done', retraction IS NULL, 1), 'raised', 'nothing'), state, refusal,
    json_array(
        coalesce(json_extract(cause, '$.revision'), 0), coalesce(json_extract(cause, '$.source.timestamp'), 0),
        coalesce(json_extract(cause, '$.source.offset'), 0)
    ),
    noted_at
FROM (SELECT *, CAST(flag AS TEXT) AS record, CAST(coalesce(retraction, flag) AS TEXT) AS cause FROM flags_1);
DROP TABLE flags_1;
CREATE INDEX flags_by_post ON flags (post_id);
CREATE INDEX flags_by_platform_id ON flags (platform_id) WHERE platform_id IS NOT NULL;
CREATE INDEX flags_by_author ON flags (author_id) WHERE author_id IS NOT NULL;
CREATE INDEX flags_by_state ON flags (state, noted_at);
CREATE INDEX flags_due ON flags (at_risk DESC, priority DESC, noted_at) WHERE state = 'due';
CREATE INDEX flags_at_risk ON flags (noted_at) WHERE at_risk AND stands AND state != 'done';

-- jointedi_core/standing.py keeps this. What `retractions` holds moves here when the ledger is next opened.
CREATE TABLE retraction_log (subject BLOB NOT NULL, author BLOB, record TEXT NOT NULL, seen_at REAL NOT NULL);
CREATE INDEX retraction_log_by_subject ON retraction_log (subject);
CREATE INDEX retraction_log_by_time ON retraction_log (seen_at);

-- jointedi_core/held_flags.py keeps this.
CREATE TABLE held_flags (
    post_id TEXT NOT NULL,
    flag_id TEXT NOT NULL,
    arrival TEXT NOT NULL,
    platform_id TEXT,
    author_id TEXT,
    record BLOB NOT NULL,
    held_at REAL NOT NULL,
    UNIQUE (post_id, flag_id, arrival)
);
CREATE INDEX held_flags_by_platform_id ON held_flags (platform_id);
CREATE INDEX held_flags_by_author ON held_flags (author_id);

-- As in the feedback store.
CREATE TABLE erasures (subject BLOB PRIMARY KEY, until REAL NOT NULL) WITHOUT ROWID;
