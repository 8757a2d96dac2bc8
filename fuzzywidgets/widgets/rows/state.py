"""The state of `RowTable`."""

from typing import NotRequired, TypedDict

from ...plotting.charts import ChartSpec
from ..shared.points import OutputSelection, PointExplanation
from ..shared.view import Pagination


class ConfusionState(TypedDict):
    labels: list[str]
    colors: list[str]
    counts: list[list[int]]


class RowFilterState(TypedDict):
    confusion: ConfusionState | None
    residual_chart: ChartSpec | None
    group_counts: list[tuple[str, int]]
    group: str
    cell: tuple[int, int] | None  # (actual, predicted)
    box: list[float] | None  # left, right, bottom, top


class ValueLabel(TypedDict):
    text: str
    color: str | None


class DataRow(TypedDict):
    row: int
    label: str
    values: list[str]
    predicted: ValueLabel
    covered: bool
    previous_prediction: str | None  # None unless the last edit changed the prediction
    actual: NotRequired[ValueLabel]
    residual: NotRequired[float | None]


class CounterfactualState(TypedDict):
    variable: str
    old_text: str
    new_text: str
    new_value: float | str | bool | None  # None for a missing value
    prediction: str
    range_fraction: float
    covered: bool


class RowExplanation(PointExplanation):
    counterfactuals: list[CounterfactualState] | None  # None for a numeric output
    searched_input_count: int | None  # None if every input was searched


class RowTableState(TypedDict):
    outputs: OutputSelection
    filters: RowFilterState
    pagination: Pagination
    last_edit: str | None
    input_names: list[str]
    table: list[DataRow]
    explanation: RowExplanation | None


class EmptyRowTableState(TypedDict):
    table: None
