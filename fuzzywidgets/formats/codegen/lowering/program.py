"""`lower_system`, and the `Program` that it returns."""

from typing import Any, NamedTuple

import numpy as np

from ....core.chain import Stage
from ....core.outputs.output import Output
from ....core.system import FuzzySystem
from ...errors import ExportDifference, ExportError
from ..graph import Node, count_operations, merge_duplicates
from ..tracing import UntraceableError, select, to_number_node, to_symbol
from .calls import lower_output_or_call
from .firing import FiringLowerer
from .inputs import InputField, LoweredInput, lower_inputs
from .outputs import LoweredOutput, lower_activation, lower_output


class ResultField(NamedTuple):
    """One number that generated code returns: the value of `output`, or a `level`'s probability.

    The value of a categorical output is the index of its level, or -1 for none.
    """

    output: Output
    level: Any = None

    @property
    def name(self) -> str:
        suffix = "" if self.level is None else f"_probability_{self.level}"
        return self.output.name + suffix


class Program(NamedTuple):
    """A graph that reads `inputs`, with one of its `roots` for each of the `results`.

    The results are the outputs in order, followed by their classes' probabilities.
    """

    inputs: list[InputField]
    results: list[ResultField]
    roots: list[Node]


def create_export_error(language: str, feature: str, *names: str) -> ExportError:
    """Return the error for a `feature`, used by `names`, that `language` cannot express."""
    return ExportError(f"The {language} export", [ExportDifference(feature, names)])


def lower_system(
    system: FuzzySystem,
    language: str,
    *,
    allow_missing: bool = True,
    exact_centroid: bool = False,
    allow_calls: bool = False,
    max_operations: int | None = None,
) -> Program:
    """Translate a system to an expression graph that computes what `predict` does.

    Parameters
    ----------
    system : FuzzySystem
    language : str
        The language, for error messages.
    allow_missing : bool
        If False, the graph has no tests for missing values, and its inputs must not be NaN.
    exact_centroid : bool
        Compute the centroid of straight-line sets in closed form, not by `predict`'s quadrature.
    allow_calls : bool
        Let the graph call the core for type reduction, and in place of a loop over an output's
        nodes. Without it, the system must be type-1.
    max_operations : int, optional
        Raise `ExportError` if one row takes more operations than this.
    """
    if system.is_type2 and not allow_calls:
        raise create_export_error(language, "type-2 sets")
    fields, inputs = lower_inputs(system, allow_missing)
    try:
        lowered = _lower_stages(FiringLowerer(system, inputs), exact_centroid, allow_calls)
    except UntraceableError as error:
        raise create_export_error(language, str(error)) from error
    outputs = system.outputs.values()
    results = [(ResultField(output), lowered[output.name].value) for output in outputs]
    for output in outputs:
        pairs = zip(output.levels, lowered[output.name].probabilities, strict=True)
        results += [(ResultField(output, level), symbol) for level, symbol in pairs]
    roots = merge_duplicates([to_number_node(symbol) for _, symbol in results])
    if max_operations is not None and (count := count_operations(roots)) > max_operations:
        limit = f"the limit is {max_operations:,}, and the C export has none"
        raise create_export_error(
            language, f"a system that takes {count:,} operations per row; {limit}"
        )
    return Program(fields, [field for field, _ in results], roots)


def _lower_stages(
    firing: FiringLowerer, exact_centroid: bool, allow_calls: bool
) -> dict[str, LoweredOutput]:
    system, lowered = firing.system, {}
    chain, models = system.chain, system.engine.models
    lower = lower_output_or_call if allow_calls else lower_output
    for stage in chain.stages if chain else [Stage([], list(system.outputs), [])]:
        for name in stage.outputs:
            lowered[name] = lower(models[name], firing, exact_centroid)
        for name in stage.links:
            assert chain
            link = chain.links[name]
            if link.term is None:
                value = lowered[link.output].value
                is_missing: Any = value < 0 if models[name].output.levels else np.isnan(value)
            else:
                value, is_missing = lower_activation(models[link.output], firing, link), False
            firing.inputs[name] = LoweredInput(select(is_missing, 0, value), to_symbol(is_missing))
    return lowered
