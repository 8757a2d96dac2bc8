"""Every use of private Numba APIs. They shorten kernel compilation and cache loading."""
