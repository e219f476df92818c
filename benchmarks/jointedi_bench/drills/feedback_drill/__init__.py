"""`make feedback-drill`: a mistake, verdicts, adjustment, retraining, promotion and rollback, with no manual step."""
