"""The text format, used by ``str(system)``, `fw.parse` and .fuzzy files."""
