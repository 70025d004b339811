"""Parts that only the papers' configs use."""
