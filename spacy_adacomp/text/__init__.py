"""Text: decoding files, the words that the model sees, and possible idioms among them."""
