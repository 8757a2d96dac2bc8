"""A smooth surrogate for the defuzzifiers of maxima, whose value jumps from one set to another."""

import numpy as np

from ...core.arrays import Array
from ...core.engine import Results
from ...core.operators import T_NORMS
from ...core.outputs.mamdani import MamdaniModel
from ...core.outputs.output import Output
from ...core.outputs.result import OutputResult
from ...core.system import FuzzySystem

#: The search follows its minimum through these, since only a sharp surrogate has the true one.
SHARPNESS_SCHEDULE = (12, 60, 300, 1500)


def has_jumps(output: Output) -> bool:
    return output.defuzzifier in ("mom", "som", "lom", "som-magnitude", "lom-magnitude")


def _is_smoothable(output: Output) -> bool:
    return has_jumps(output) and output.aggregation == "max"


def can_smooth(system: FuzzySystem) -> bool:
    return not system.is_chained and any(map(_is_smoothable, system.outputs.values()))


@np.errstate(all="ignore")
def conclude_smoothly(
    system: FuzzySystem, firing: Array, encoded: Array, sharpness: float
) -> Results:
    """Like ``system.conclude``, but blend the sets of an output that would take the highest one.

    The value that a set gives alone has the weight (its height / the top height) ** `sharpness`.
    """
    encoded = system.engine.clamp_inputs(encoded)
    return {
        name: _blend_sets(model, firing, sharpness)
        if isinstance(model, MamdaniModel) and _is_smoothable(model.output)
        else model.evaluate(firing, encoded)
        for name, model in system.engine.models.items()
    }


def _blend_sets(model: MamdaniModel, firing: Array, sharpness: float) -> OutputResult:
    cuts, curves = model.compute_cuts(firing), model.curves
    set_heights = curves.degrees[0, 0].max(axis=1, keepdims=True)
    heights = T_NORMS[curves.implication](set_heights, cuts[0, 0])
    weights = (heights / heights.max(axis=0, initial=0)) ** sharpness
    total = np.zeros(cuts.shape[-1])
    for weight, mask in zip(weights, np.eye(len(weights))[..., None], strict=True):
        total += np.where(weight > 0, weight * curves.defuzzify(cuts * mask), 0)
    values = total / weights.sum(axis=0)
    return model.build_numeric_result(values, np.isfinite(values))
