"""Print `format_value` results for many ranges, which `npm test` compares with the frontend's."""

import json
import sys

import numpy as np

from fuzzywidgets.core.number_format import format_value

RANGES = [
    (0, 10),
    (-1, 1),
    (0, 4e-12),
    (0, 1e-3),
    (0, 5e8),
    (0, 3e20),
    (1990, 2025),
    (-33.87, -33.85),
    (101320, 101330),
    (2400000000, 2400000100),
    (1.7e18, 1.7000001e18),
]

if __name__ == "__main__":
    fractions = np.r_[0, 1, np.random.default_rng(0).uniform(size=20)]
    values = [
        (low + fraction * (high - low), (low, high))
        for low, high in RANGES
        for fraction in fractions
    ]
    json.dump(
        [(value, extent, format_value(value, extent)) for value, extent in values], sys.stdout
    )
