"""The figures that the manual gives for the bundled model."""
