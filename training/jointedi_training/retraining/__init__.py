"""From moderators' verdicts to a model that is better, or to none."""
