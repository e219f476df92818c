-- `counted_flags` by the hour, so that the overview need not read every flag. `seen_at` is the hour's start.
CREATE TABLE hourly_flags (
    seen_at INTEGER NOT NULL,
    category TEXT NOT NULL,
    term TEXT NOT NULL,
    flags INTEGER NOT NULL,
    PRIMARY KEY (seen_at, category, term)
) WITHOUT ROWID;
INSERT INTO hourly_flags
SELECT CAST(seen_at / 3600 AS INTEGER) * 3600, category, term, count(*) FROM counted_flags GROUP BY 1, 2, 3;

-- To insert into this view is to say that a flag began (1) or ceased (-1) to count.
CREATE VIEW retally (seen_at, category, term, change) AS SELECT NULL, NULL, NULL, NULL;
CREATE TRIGGER retallied INSTEAD OF INSERT ON retally BEGIN
    INSERT INTO hourly_flags VALUES (CAST(NEW.seen_at / 3600 AS INTEGER) * 3600, NEW.category, NEW.term, NEW.change)
    ON CONFLICT DO UPDATE SET flags = flags + NEW.change;
    DELETE FROM hourly_flags WHERE seen_at = CAST(NEW.seen_at / 3600 AS INTEGER) * 3600
    AND category = NEW.category AND term = NEW.term AND flags = 0;
END;
CREATE TRIGGER flag_tallied AFTER INSERT ON flags WHEN NEW.type = 'flag' BEGIN
    INSERT INTO retally VALUES (NEW.seen_at, NEW.category, NEW.term, 1);
END;
CREATE TRIGGER flag_untallied AFTER DELETE ON flags WHEN OLD.type = 'flag' BEGIN
    INSERT INTO retally VALUES (OLD.seen_at, OLD.category, OLD.term, -1);
END;
CREATE TRIGGER departed_flag_tallied AFTER INSERT ON departed_flags BEGIN
    INSERT INTO retally VALUES (NEW.seen_at, NEW.category, NEW.term, 1);
END;
CREATE TRIGGER departed_flag_untallied AFTER DELETE ON departed_flags BEGIN
    INSERT INTO retally VALUES (OLD.seen_at, OLD.category, OLD.term, -1);
END;
