-- Every dismissal of a proposed term, and every undoing of one. The last row of a proposal stands.
CREATE TABLE dismissals (
    -- A hash of the term and its category.
    proposal BLOB NOT NULL,
    -- Null where the term is a part of one post, which may be erased.
    term TEXT,
    is_dismissed INTEGER NOT NULL,
    -- Its uses at the time. These two are null in what was dismissed before they were kept.
    uses INTEGER,
    lead TEXT,
    made_at REAL NOT NULL
);
INSERT INTO dismissals SELECT proposal, NULL, 1, NULL, NULL, CAST(strftime('%s', 'now') AS REAL) FROM dismissed;
DROP TABLE dismissed;

-- Accepted terms whose past posts are to be judged again. `outcome` is null until that has ended.
CREATE TABLE backfills (term TEXT NOT NULL, asked_at REAL NOT NULL, outcome TEXT);
