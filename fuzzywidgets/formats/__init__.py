"""Readers and writers for every file format."""
