"""Where the brackets come from."""
