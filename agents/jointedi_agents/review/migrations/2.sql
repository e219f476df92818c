-- jointedi_core/standing.py keeps this. The subject and the author are hashes.
CREATE TABLE retraction_log (subject BLOB NOT NULL, author BLOB, record TEXT NOT NULL, seen_at REAL NOT NULL);
INSERT INTO retraction_log SELECT subject, NULL, json_object(
    'post_id', '', 'reason', reason, 'revision', revision, 'unchanged', json(unchanged),
    'source', json_object('timestamp', timestamp, 'offset', position)
), seen_at FROM retractions;
DROP TABLE retractions;
CREATE INDEX retraction_log_by_subject ON retraction_log (subject);
CREATE INDEX retraction_log_by_time ON retraction_log (seen_at);

-- jointedi_core/held_flags.py keeps this.
CREATE TABLE held_flags (
    post_id TEXT NOT NULL REFERENCES posts ON DELETE CASCADE,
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

-- People at risk are dealt first, whatever the filters.
ALTER TABLE flags ADD COLUMN at_risk INTEGER NOT NULL DEFAULT 0;
UPDATE flags SET at_risk = 1
WHERE type = 'flag' AND priority >= 0.9 AND json_extract(record, '$.area') IN ('self_harm', 'eating_disorder');
CREATE INDEX flags_at_risk ON flags (priority DESC, seen_at) WHERE at_risk AND waiting;

-- How the post went, for the flag of a person at risk, which outlives it: `deleted`, or a retraction's cause.
ALTER TABLE flags ADD COLUMN deleted TEXT;
CREATE INDEX flags_of_deleted_posts ON flags (waiting) WHERE deleted IS NOT NULL;

-- Whether a moderator may have had it on screen.
ALTER TABLE cases ADD COLUMN was_dealt INTEGER NOT NULL DEFAULT 1;
