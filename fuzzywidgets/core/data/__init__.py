"""Reading tables and targets into arrays."""
