"""FLL, the fuzzylite language."""
