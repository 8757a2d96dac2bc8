"""Membership functions. This module exports the type-1 shapes."""

from .bells import Bell, Cosine, Gaussian, Spike, TwoSidedGaussian
from .lines import PointList, Ramp, Singleton, Trapezoid, Triangle
from .steps import Concave, PiShape, Sigmoid, SigmoidDifference, SigmoidProduct, SShape, ZShape

__all__ = [
    "Bell",
    "Concave",
    "Cosine",
    "Gaussian",
    "PiShape",
    "PointList",
    "Ramp",
    "SShape",
    "Sigmoid",
    "SigmoidDifference",
    "SigmoidProduct",
    "Singleton",
    "Spike",
    "Trapezoid",
    "Triangle",
    "TwoSidedGaussian",
    "ZShape",
]
