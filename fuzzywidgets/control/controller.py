"""A system as a function of floats, for the one row at a time that a closed loop evaluates."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from ..core.system import FuzzySystem
from ..formats.codegen.scalar import compile_scalar_function
from ..formats.errors import ExportError

RowFunction = Callable[..., Sequence[float]]
_MAX_OPERATIONS = 3000  # Above this, a row is faster in the engine's NumPy calls.


def find_unsupported_variables(system: FuzzySystem) -> list[str]:
    """Return the inputs and final outputs that are not plain numbers."""
    variables = map(system.variable, [*system.inputs, *system.final_outputs])
    return [variable.name for variable in variables if variable.levels or variable.encoding.options]


def compile_controller(system: FuzzySystem) -> RowFunction:
    """Return a function from one finite float per input to the value of each output.

    Call it with NumPy's floating-point warnings off: a row on which no rule fires divides 0 by 0.
    """
    with suppress(ExportError):
        return compile_scalar_function(
            system, allow_missing=False, allow_calls=True, max_operations=_MAX_OPERATIONS
        )

    def evaluate_row(*inputs: float) -> list[float]:
        return [result.values.item() for result in system.evaluate(np.array([inputs])).values()]

    return evaluate_row
