"""Hashes of rows, which identify the training data of a fit without storing it."""

import hashlib

import numpy as np

from ..core.arrays import Array

_BLOCK_ELEMENTS = 2**16  # fits in the CPU cache


def hash_rows(encoded: Array) -> Array:
    """Return a 64-bit hash of each row, at single precision so that rounding errors are ignored."""
    row_count, column_count = encoded.shape
    multipliers = np.frombuffer(hashlib.shake_128(b"rows").digest(8 * column_count), "<u8")
    hashes, block_size = np.empty(row_count, np.uint64), _BLOCK_ELEMENTS // (column_count + 1) + 1
    for start in range(0, row_count, block_size):
        rows = slice(start, start + block_size)
        with np.errstate(over="ignore", under="ignore"):
            values = encoded[rows].astype(np.float32)
        values += np.float32(0)  # converts -0 to 0
        values[np.isnan(values)] = np.inf
        hashes[rows] = np.einsum("ij,j->i", values.view(np.uint32), multipliers)
    return hashes


def compute_digest(row_hashes: Array) -> str:
    """Return an identifier of a whole table, in any row order. It reveals no single row."""
    return hashlib.sha256(np.sort(row_hashes).astype("<u8").tobytes()).hexdigest()[:32]
