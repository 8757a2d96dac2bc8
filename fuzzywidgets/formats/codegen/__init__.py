"""Source code generators, one module per target language."""
