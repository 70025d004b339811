"""From a Doc to the words that the model sees, and to possible idioms among them."""
