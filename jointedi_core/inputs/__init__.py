"""Files and records as people and platforms send them."""
