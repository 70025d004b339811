"""Why a text has its score: opinions, key phrases and shifts."""
