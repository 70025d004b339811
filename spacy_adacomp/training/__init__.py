"""From a user's corpus to a trained and measured model."""
