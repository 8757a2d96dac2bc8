"""Fuzzy systems and their inference. This package needs only NumPy."""
