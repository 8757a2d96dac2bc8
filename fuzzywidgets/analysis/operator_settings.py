"""The operator settings that affect a given system, for views that offer them."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..core.inference.context import NORMALIZATIONS
from ..core.operators import CO_NORMS, T_NORMS
from ..core.system import FuzzySystem


@dataclass(frozen=True)
class OperatorSetting:
    """The setting `field` of an `output`, or of the system if that is None."""

    output: str | None
    field: str
    label: str
    value: str
    options: list[str]


def iterate_operator_settings(system: FuzzySystem) -> Iterator[OperatorSetting]:
    yield OperatorSetting(None, "and_", "AND", system.and_, [*T_NORMS])
    yield OperatorSetting(None, "or_", "OR", system.or_, [*CO_NORMS])
    if system.logarithmic:
        value = system.normalization
        yield OperatorSetting(None, "normalization", "Normalisation", value, [*NORMALIZATIONS])
    for name, output in system.outputs.items():
        suffix = f" of {name}" if len(system.outputs) > 1 else ""
        for field, label in output.model_class.option_labels.items():
            if field != "reduction" or system.is_type2:
                options = [*output.model_class.options[field]]
                yield OperatorSetting(name, field, label + suffix, getattr(output, field), options)
