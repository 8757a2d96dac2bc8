"""A set of every shape. `npm test` runs this module to compare the frontend's shapes."""

import json
import sys

import numpy as np

import fuzzywidgets as fw
from fuzzywidgets.core.membership.registry import deserialize_set
from fuzzywidgets.widgets.editor.sets import build_set_state

ALL_SHAPES = [
    fw.Triangle(2, 5, 8),
    fw.Triangle(2, 2, 8),
    fw.Trapezoid(1, 3, 6, 9),
    fw.Trapezoid(3, 3, 6, 6),
    fw.Ramp(2, 7),
    fw.Ramp(7, 2),
    fw.Singleton(4),
    fw.PointList([(1, 0.2), (3, 0.4), (3, 1), (6, 0.7), (8, 0)]),
    fw.Gaussian(5, 1.5),
    fw.Gaussian(5, 1, floor=0.1),
    fw.TwoSidedGaussian(4, 1, 6, 0.5),
    fw.Bell(5, 2, 3),
    fw.Cosine(5, 6),
    fw.Spike(5, 8),
    fw.SShape(2, 7),
    fw.ZShape(2, 7),
    fw.PiShape(1, 4, 6, 9),
    fw.Sigmoid(5, 2),
    fw.Sigmoid(5, -1),
    fw.SigmoidDifference(3, 4, 7, 3),
    fw.SigmoidProduct(3, 4, 7, -3),
    fw.Concave(4, 7),
    fw.Concave(6, 3),
    fw.Scaled(fw.Triangle(2, 5, 8), 0.7),
    fw.IntervalSet(fw.Scaled(fw.Trapezoid(3, 4.5, 5.5, 7), 0.7), fw.Trapezoid(1, 4, 6, 9)),
    fw.IntervalSet(fw.Gaussian(5, 1), fw.Gaussian(5, 2)),
    fw.IntervalSet(fw.Scaled(fw.Gaussian(4.5, 0.8), 0.6), fw.Gaussian(5, 2)),
    fw.GeneralSet(fw.Triangle(3, 5, 7), fw.Triangle(1, 5, 9), 0.3),
]


def build_fixtures():
    x = np.linspace(-2, 12, 141).round(1)
    return [
        {
            "set": build_set_state(shape),
            "x": x.tolist(),
            "bounds": np.atleast_2d(shape(x))[[0, -1]].tolist(),
        }
        for shape in ALL_SHAPES
    ]


def collect_errors():
    """Return the validation errors of the serialized sets on standard input."""
    errors = []
    for state in json.load(sys.stdin):
        try:
            deserialize_set(state)
        except ValueError as error:
            errors.append(str(error))
    return errors


if __name__ == "__main__":
    json.dump({"fixtures": build_fixtures, "refusals": collect_errors}[sys.argv[1]](), sys.stdout)
