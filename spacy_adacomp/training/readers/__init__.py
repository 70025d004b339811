"""The registered corpus readers."""
