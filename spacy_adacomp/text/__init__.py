"""The words and sentences that the model sees, aligned to the Doc."""
