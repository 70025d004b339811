"""Measuring a trained pipeline on a corpus."""
