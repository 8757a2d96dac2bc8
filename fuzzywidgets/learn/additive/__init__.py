"""Additive rule models: an intercept plus signed points for each fuzzy rule."""
