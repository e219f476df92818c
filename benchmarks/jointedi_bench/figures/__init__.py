"""`make figures`: measures into docs/figures, and writes what is there into the docs."""
