"""The spaCy component: Docs in, records out, and one training step."""
