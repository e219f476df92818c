"""From verdicts to an offset for each term's score, with no training."""
