"""Trees as arrays. This package needs NumPy alone."""
