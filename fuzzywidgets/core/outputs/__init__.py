"""Output kinds. Each is an `OutputModel` subclass, and importing its module registers it."""

from . import additive, mamdani, sugeno, sugeno_classes, tsukamoto, vote

__all__ = ["additive", "mamdani", "sugeno", "sugeno_classes", "tsukamoto", "vote"]
