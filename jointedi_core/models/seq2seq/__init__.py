"""The paper's model: an encoder-decoder that scores the 13 valid answers."""
