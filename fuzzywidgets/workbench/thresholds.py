"""Decision thresholds that come from scikit-learn's wrappers, or outlast a fit."""

import copy
from typing import Any

from ..core.system import FuzzySystem

_ROUND_OFF = 1e-12  # exceeds the error in P(first) + P(second) = 1


def apply_wrapper_threshold(system: FuzzySystem, wrapper: Any) -> FuzzySystem:
    """Return `system` with the threshold of a fitted scikit-learn threshold classifier."""
    from sklearn.dummy import DummyClassifier

    if wrapper.response_method == "decision_function":
        raise ValueError(
            f"The threshold of a {type(wrapper).__name__} must be a probability; got "
            "response_method='decision_function'."
        )
    attribute = "best_threshold_" if hasattr(wrapper, "best_threshold_") else "threshold"
    threshold = 0.5 if (value := getattr(wrapper, attribute)) == "auto" else float(value)
    # A scorer's positive label is private, but at threshold 0 it is the only prediction.
    probe = copy.copy(wrapper)
    probe.estimator_ = DummyClassifier().fit([[0], [0]], wrapper.classes_)
    setattr(probe, attribute, 0.0)
    if str(probe.predict([[0]])[0]) != str(system.output.levels[1]):
        threshold = 1 - threshold + _ROUND_OFF  # The first class wins a tie.
    return system.with_output(threshold=min(threshold, 1.0))


def inherit_thresholds(system: FuzzySystem, source: FuzzySystem) -> FuzzySystem:
    """Return `system` with each threshold that `source` has for an output of the same levels."""
    for name, output in system.outputs.items():
        old = source.outputs.get(name)
        if old and old.levels == output.levels and old.threshold not in (None, output.threshold):
            system = system.with_output(name, threshold=old.threshold)
    return system
