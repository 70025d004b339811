"""From a user's labelled texts to a corpus on disk."""
