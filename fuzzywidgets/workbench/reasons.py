"""`explain_rows`: the predictions and reasons of a whole table, as a data frame."""

from typing import Any

import numpy as np

from ..analysis.reasons import find_reasons
from ..core.checks import check_choice
from ..core.data.columns import is_frame
from ..core.system import FuzzySystem
from ..plotting.rule_tokens import format_antecedent
from .models import unwrap_model


def explain_rows(model: Any, X: Any, max_reasons: int = 3, *, output: str | None = None) -> Any:
    """Return a data frame with each row's prediction and the rules that contribute most to it.

    Parameters
    ----------
    model : FuzzySystem, fitted estimator, Pipeline or search object
    X : array-like or data frame
    max_reasons : int
    output : str, optional
        The output to explain, if there are several.

    Returns
    -------
    data frame
        Of the library of `X` and with its index, or else of pandas. The columns are "prediction",
        for classes its "probability", "covered", and for each reason "rule_1", "reason_1" and
        "contribution_1", which are missing where a row has fewer reasons. For a class, the reasons
        are the rules that favour it, and a contribution is to its lead over the next class.

    Examples
    --------
    >>> import fuzzywidgets as fw
    >>> heat = fw.Variable.even("heat", (0, 40), ["cold", "hot"])
    >>> fan = fw.Variable("fan", (0, 100))
    >>> rules = [heat["cold"].then(fan.equals(0)), heat["hot"].then(fan.equals(100))]
    >>> explain_rows(fw.FuzzySystem(heat, fan, rules), [[10], [30]])["reason_1"].tolist()
    ['heat is cold (below about 20)', 'heat is hot (above about 20)']
    """
    import narwhals.stable.v2 as narwhals  # deferred: slow to import

    if not isinstance(max_reasons, int | np.integer) or not 1 <= max_reasons <= 100:
        raise ValueError(f"max_reasons must be an integer in [1, 100]; got {max_reasons!r}.")
    unwrapped = unwrap_model(model)
    system = unwrapped.system
    name = system.output.name if output is None else check_choice(output, system.outputs, "output")
    columns = _build_columns(system, system.encode(unwrapped.transform(X)), name, int(max_reasons))
    source = narwhals.from_native(X, eager_only=True) if is_frame(X) else None
    backend: Any = narwhals.get_native_namespace(source) if source is not None else "pandas"
    frame = narwhals.from_dict(columns, backend=backend).to_native()
    if source is not None and (index := narwhals.maybe_get_index(source)) is not None:
        frame.index = index
    return frame


def _build_columns(
    system: FuzzySystem, encoded: Any, output: str, max_reasons: int
) -> dict[str, Any]:
    result = system.evaluate(encoded)[output]
    columns: dict[str, Any] = {"prediction": result.prediction.tolist()}
    if result.output.levels:
        probabilities = result.probabilities[np.arange(len(encoded)), result.values]
        columns["probability"] = np.where(result.values >= 0, probabilities, np.nan)
    columns["covered"] = result.covered
    indices, contributions = find_reasons(system, encoded, output, max_reasons)
    # Index -1, for no reason, selects the final None.
    names = np.array([*system.rule_names, None], dtype=object)
    texts = np.full(len(names), None)
    for index in np.unique(indices[indices >= 0]).tolist():
        texts[index] = format_antecedent(system, index)
    for rank in range(max_reasons):
        columns[f"rule_{rank + 1}"] = names[indices[rank]].tolist()
        columns[f"reason_{rank + 1}"] = texts[indices[rank]].tolist()
        columns[f"contribution_{rank + 1}"] = contributions[rank]
    return columns
