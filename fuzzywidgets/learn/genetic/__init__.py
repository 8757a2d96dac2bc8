"""Genetic rule learning: a memetic algorithm, described in docs/genetic-search.md."""
