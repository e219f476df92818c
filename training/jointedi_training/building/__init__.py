"""`make model`: from the data to the weights that ship."""
