-- Every record of type `decision`. A post's latest is the one that stands.
CREATE TABLE post_decisions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    -- A verdict on the post. Only erasure deletes one, and so whichever program erases the post erases this.
    serial INTEGER NOT NULL REFERENCES history ON DELETE CASCADE,
    post_id TEXT NOT NULL,
    made_at REAL NOT NULL,
    -- Whether Kafka has confirmed it.
    sent INTEGER NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX post_decisions_by_verdict ON post_decisions (serial);
CREATE INDEX post_decisions_by_post ON post_decisions (post_id);
CREATE INDEX post_decisions_by_time ON post_decisions (made_at);
CREATE INDEX post_decisions_unsent ON post_decisions (number) WHERE NOT sent;

-- The flags of deleted posts, as far as the overview counts them.
CREATE TABLE departed_flags (seen_at REAL NOT NULL, category TEXT NOT NULL, term TEXT NOT NULL);
CREATE INDEX departed_flags_by_time ON departed_flags (seen_at);
CREATE TRIGGER flag_departed AFTER DELETE ON flags WHEN OLD.deleted IS NOT NULL AND OLD.type = 'flag' BEGIN
    INSERT INTO departed_flags VALUES (OLD.seen_at, OLD.category, OLD.term);
END;
CREATE VIEW counted_flags AS
SELECT seen_at, category, term FROM flags WHERE type = 'flag' UNION ALL SELECT * FROM departed_flags;

-- A case is as old as the oldest of its flags that still waits.
CREATE INDEX flags_waiting_by_age ON flags (case_id, lane, seen_at) WHERE waiting = 1;
DROP TRIGGER recounted;
CREATE TRIGGER recounted INSTEAD OF INSERT ON recount BEGIN
    UPDATE lanes SET waiting = waiting + NEW.change WHERE lane = NEW.lane;
    INSERT INTO queue VALUES (NEW.case_id, NEW.lane, NEW.priority, NEW.seen_at, NEW.change)
    ON CONFLICT (case_id, lane) DO UPDATE SET flags = flags + NEW.change, since = (
        SELECT coalesce(min(seen_at), 0) FROM flags WHERE case_id = NEW.case_id AND waiting = 1 AND lane = NEW.lane
    ), priority = (
        SELECT coalesce(max(priority), 0) FROM flags WHERE case_id = NEW.case_id AND waiting = 1 AND lane = NEW.lane
    );
    DELETE FROM queue WHERE case_id = NEW.case_id AND lane = NEW.lane AND flags = 0;
END;
UPDATE queue SET since = coalesce(
    (SELECT min(seen_at) FROM flags WHERE case_id = queue.case_id AND waiting = 1 AND lane = queue.lane), since
);

-- Whether all its posts are alike. A post is compared with one that is in the case, so no sketch is kept.
ALTER TABLE cases ADD COLUMN is_wave INTEGER NOT NULL DEFAULT 0;
UPDATE cases SET is_wave = sketch IS NOT NULL;
ALTER TABLE cases DROP COLUMN sketch;

CREATE INDEX history_by_marked_text ON history (json_extract(record, '$.text') COLLATE NOCASE);
