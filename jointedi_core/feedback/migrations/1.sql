-- Times are seconds since 1970. A span is a hash of a post's id, field, offsets and marked text.

CREATE TABLE IF NOT EXISTS verdicts (
    -- Grows with every change, so that retraining can count what is new.
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    span BLOB NOT NULL,
    -- A hash of the sentence and the place in it, which repeats of a post share.
    wording BLOB NOT NULL,
    reviewer TEXT NOT NULL,
    reviewed_at REAL NOT NULL,
    verdict TEXT NOT NULL,
    post_id TEXT NOT NULL,
    author_id TEXT,
    -- Null unless the span was flagged.
    flagged_term TEXT,
    proposes_term INTEGER NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (span, reviewer)
);
CREATE INDEX IF NOT EXISTS verdicts_by_post ON verdicts (post_id);
CREATE INDEX IF NOT EXISTS verdicts_by_author ON verdicts (author_id);
CREATE INDEX IF NOT EXISTS verdicts_by_term ON verdicts (flagged_term, verdict);
CREATE INDEX IF NOT EXISTS proposals ON verdicts (serial) WHERE proposes_term;

-- The subject is a hash, so that no id is kept.
CREATE TABLE IF NOT EXISTS erasures (subject BLOB PRIMARY KEY, until REAL NOT NULL) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT OR IGNORE INTO facts VALUES ('store_id', lower(hex(randomblob(6))));

-- An item of the review queue is one term in one sentence, however many posts repeat it.
CREATE TABLE IF NOT EXISTS items (
    item TEXT PRIMARY KEY,
    category TEXT NOT NULL,
    severity TEXT NOT NULL,
    language TEXT NOT NULL,
    seen_at REAL NOT NULL,
    reviewed INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS waiting ON items (seen_at, severity, category, language, reviewed) WHERE NOT reviewed;

CREATE TABLE IF NOT EXISTS leases (item TEXT PRIMARY KEY, reviewer TEXT NOT NULL, until REAL NOT NULL) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS flags (
    flag_id TEXT NOT NULL,
    type TEXT NOT NULL,
    item TEXT NOT NULL,
    span BLOB NOT NULL,
    post_id TEXT NOT NULL,
    author_id TEXT,
    term TEXT NOT NULL,
    category TEXT NOT NULL,
    seen_at REAL NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (flag_id, type)
);
CREATE INDEX IF NOT EXISTS flags_by_item ON flags (item, type, seen_at);
CREATE INDEX IF NOT EXISTS flags_by_span ON flags (span);
CREATE INDEX IF NOT EXISTS flags_by_post ON flags (post_id);
CREATE INDEX IF NOT EXISTS flags_by_author ON flags (author_id);
CREATE INDEX IF NOT EXISTS flags_by_time ON flags (seen_at, type, category, term);

-- An item is reviewed while any of its posts has a verdict, whichever of the two arrived first.
CREATE TRIGGER IF NOT EXISTS verdict_given AFTER INSERT ON verdicts BEGIN
    UPDATE items SET reviewed = EXISTS (
        SELECT 1 FROM flags JOIN verdicts USING (span) WHERE flags.item = items.item AND verdict != 'withdrawn'
    ) WHERE item IN (SELECT item FROM flags WHERE span = NEW.span);
END;
CREATE TRIGGER IF NOT EXISTS flag_added AFTER INSERT ON flags BEGIN
    UPDATE items SET reviewed = 1
    WHERE item = NEW.item AND EXISTS (SELECT 1 FROM verdicts WHERE span = NEW.span AND verdict != 'withdrawn');
END;
CREATE TRIGGER IF NOT EXISTS flag_removed AFTER DELETE ON flags BEGIN
    DELETE FROM items WHERE item = OLD.item AND NOT EXISTS (SELECT 1 FROM flags WHERE item = OLD.item);
END;
