"""The conversion of a system to other units and names of its input columns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.array_access import get_arrays
from ..core.data.encoding import Encoding
from ..core.data.schema import Schema
from ..core.membership import Bell
from ..core.membership.base import FuzzySet
from ..core.membership.custom import CustomShape
from ..core.outputs.output import Output
from ..core.rules import Affine, Equals, Is, Rule
from ..core.system import FuzzySystem
from ..core.variables import Variable

_SIGNIFICANT_DIGITS = 14
_DIMENSIONLESS_PARAMETERS = {"floor", "height", "apex"}


@dataclass(frozen=True)
class ColumnConversion:
    """A column's new `name` and `index`. Its new value is ``shift + unit * old``, with unit > 0."""

    name: str
    index: int
    unit: float = 1.0
    shift: float = 0.0

    @property
    def is_identity(self) -> bool:
        return (self.unit, self.shift) == (1, 0)

    def convert_value(self, value: float) -> float:
        """Convert `value`, rounded so that a corner that lies on a data value stays on it."""
        if self.is_identity:
            return value
        magnitude = abs(self.shift) + self.unit * max(abs(value), 1)
        digits = _SIGNIFICANT_DIGITS - math.ceil(math.log10(magnitude))
        return round(self.shift + self.unit * value, digits)


Conversions = Mapping[str, ColumnConversion]


def get_input_conversions(schema: Schema, columns: Conversions) -> dict[str, ColumnConversion]:
    """Return each input's conversion, in the new order. Indicators of a column are not scaled."""
    conversions = {}
    for column in sorted(schema.columns, key=lambda column: columns[column].index):
        conversion = columns[column]
        for name in schema.inputs_by_column[column]:
            new_name = conversion.name + name.removeprefix(column)
            is_indicator = schema.get_encoding(name).is_indicator
            unscaled = ColumnConversion(new_name, conversion.index)
            conversions[name] = unscaled if is_indicator else replace(conversion, name=new_name)
    return conversions


class UnknownUnitsError(ValueError):
    """A user-defined shape cannot be converted to other units."""


def convert_system(system: FuzzySystem, columns: Conversions) -> FuzzySystem:
    """Return a system that makes the same predictions from the converted `columns`."""
    schema = system.schema
    inputs = get_input_conversions(schema, columns)
    encodings = {
        conversion.name: _convert_encoding(schema.get_encoding(name), conversion, columns)
        for name, conversion in inputs.items()
    }
    if arrays := get_arrays(system):
        order = [schema.indices[name] for name in inputs]
        units, shifts = np.array([(c.unit, c.shift) for c in inputs.values()]).T
        slopes = arrays.coefficients[..., 1:][..., order] / units
        constants = arrays.coefficients[..., :1] - slopes @ shifts[:, None]
        ranges = zip(inputs.values(), arrays.ranges[order].tolist(), strict=True)
        lower = arrays.lower_sigmas
        arrays = replace(
            arrays,
            names=list(encodings),
            encodings=encodings,
            ranges=np.array([list(map(c.convert_value, extent)) for c, extent in ranges]),
            centers=shifts + units * arrays.centers[:, order],
            sigmas=units * arrays.sigmas[:, order],
            lower_sigmas=None if lower is None else units * lower[:, order],
            coefficients=np.concatenate([constants, slopes], axis=-1),
        )
        return FuzzySystem.from_gaussians(arrays, system.output, **system.settings)
    variables = [
        _convert_variable(system.inputs[name], conversion, encodings[conversion.name])
        for name, conversion in inputs.items()
    ]
    outputs = [
        Output.of(o, functions={k: _convert_affine(f, inputs) for k, f in o.functions.items()})
        for o in system.outputs.values()
    ]
    outputs = [output.rename_directions(lambda name: inputs[name].name) for output in outputs]
    rules = [_convert_rule(rule, inputs) for rule in system.rules]
    return FuzzySystem(variables, outputs, rules, **system.settings)


def _convert_encoding(
    encoding: Encoding, conversion: ColumnConversion, columns: Conversions
) -> Encoding:
    column = None if encoding.column is None else columns[encoding.column].name
    fill = None if encoding.fill is None else conversion.convert_value(encoding.fill)
    return replace(encoding, column=column, fill=fill)


def _convert_variable(
    variable: Variable, conversion: ColumnConversion, encoding: Encoding
) -> Variable:
    if variable.levels:
        return replace(variable, name=conversion.name, encoding=encoding)
    low, high = map(conversion.convert_value, variable.range)
    sets = {name: convert_set(s, conversion) for name, s in variable.sets.items()}
    return replace(variable, name=conversion.name, range=(low, high), sets=sets, encoding=encoding)


def convert_set(fuzzy_set: FuzzySet, conversion: ColumnConversion) -> FuzzySet:
    """Return the set that gives each converted value the degree of the old value."""
    if isinstance(fuzzy_set, CustomShape):
        if not conversion.is_identity:
            raise UnknownUnitsError(f"The parameters of {fuzzy_set!r} have unknown units.")
        return fuzzy_set

    def convert_parameter(name: str, value: Any) -> Any:
        if isinstance(value, FuzzySet):
            return convert_set(value, conversion)
        if name == "points":
            return tuple((conversion.convert_value(x), degree) for x, degree in value)
        if name.endswith("slope"):  # a bell's slope is an exponent
            return value if isinstance(fuzzy_set, Bell) else value / conversion.unit
        if name.endswith(("sigma", "width")):
            return value * conversion.unit
        return value if name in _DIMENSIONLESS_PARAMETERS else conversion.convert_value(value)

    parameters = fuzzy_set.parameters.items()
    return type(fuzzy_set)(**{name: convert_parameter(name, value) for name, value in parameters})


def _convert_affine(function: Affine, inputs: Conversions) -> Affine:
    terms = [(inputs[name], slope) for name, slope in function.coefficients.items()]
    constant = function.constant - sum(slope * c.shift / c.unit for c, slope in terms)
    return Affine(constant, {c.name: slope / c.unit for c, slope in terms})


def _convert_rule(rule: Rule, inputs: Conversions) -> Rule:
    def rename_condition(condition: Is) -> Is:
        return Is(inputs[condition.variable].name, condition.set, condition.hedges)

    consequents = tuple(
        type(c)(c.variable, _convert_affine(c.function, inputs), c.label)
        if isinstance(c, Equals)
        else c
        for c in rule.consequents
    )
    return replace(rule, antecedent=rule.antecedent.map(rename_condition), consequents=consequents)
