"""From public data sets or a user's corpus to a trained and measured model."""
