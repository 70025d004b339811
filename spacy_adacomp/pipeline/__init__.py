"""The spaCy component, and how its results live on a Doc."""
