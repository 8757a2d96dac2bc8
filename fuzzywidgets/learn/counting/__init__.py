"""Learners that count rows in fixed partitions: Wang-Mendel and association rule mining."""
