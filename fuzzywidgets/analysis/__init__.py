"""Computations on a system and its data: explanations, audits, differences and metrics."""
