"""Extraction of the system from an estimator, a Pipeline or a search object."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.data.columns import DataFrameReader, is_frame
from ..core.data.schema import FittedColumns
from ..core.system import FuzzySystem
from .thresholds import apply_wrapper_threshold

if TYPE_CHECKING:
    from ..learn.fit_record import FitRecord


class UnwrappedModel(NamedTuple):
    """A `system`, the `learner` that fitted it if any, and the `transformers` that precede it.

    The estimators are copies, so refitting the caller's pipeline does not affect them. If the
    system was converted to a pipeline's input units, `fitted` is the model before that, and
    `preprocessing` names the transformers that remain.
    """

    system: FuzzySystem
    learner: Any = None
    transformers: tuple[Any, ...] = ()
    fitted_columns: FittedColumns | None = None
    record: FitRecord | None = None
    fitted: UnwrappedModel | None = None
    preprocessing: tuple[str, ...] = ()

    def transform(self, X: Any) -> Any:
        """Apply the transformers to `X`, and match its columns as the estimator does."""
        for transformer in self.transformers:
            X = transformer.transform(X)
        return self.system.schema.align(X, self.fitted_columns) if self.fitted_columns else X

    def is_reproducible(self, X: Any) -> bool:
        """Return whether a training row in the transformed `X` is sure to hash as it did in fit."""
        names = DataFrameReader(X).names if is_frame(X) else X if isinstance(X, dict) else None
        has_all_columns = names is None or {*self.system.schema.columns} <= {*names}
        return has_all_columns and not self.preprocessing


def unwrap_model(model: Any) -> UnwrappedModel:
    """Return the parts of `model`, with a pipeline's scalers folded into the system."""
    unwrapped = _extract_system(model)
    if not unwrapped.transformers:
        return unwrapped
    from .pipelines import fold_pipeline  # deferred: it imports scikit-learn

    return fold_pipeline(unwrapped)


def _extract_system(model: Any) -> UnwrappedModel:
    # Duck typing, so that exploring a FuzzySystem does not import scikit-learn.
    if isinstance(model, FuzzySystem):
        return UnwrappedModel(model)
    if hasattr(model, "best_estimator_"):
        return _extract_system(model.best_estimator_)
    if hasattr(model, "response_method") and hasattr(model, "estimator"):  # a threshold classifier
        if not hasattr(model, "estimator_"):
            raise ValueError(f"This {type(model).__name__} is not fitted: call fit first.")
        inner = _extract_system(model.estimator_)
        return inner._replace(system=apply_wrapper_threshold(inner.system, model))
    if hasattr(model, "steps"):
        inner = _extract_system(model.steps[-1][1])
        steps = [step for _, step in model.steps[:-1] if step not in (None, "passthrough")]
        return inner._replace(transformers=(*copy.deepcopy(steps), *inner.transformers))
    if hasattr(model, "system_"):
        is_learner = "initial_rules" in model.get_params(deep=False)
        return UnwrappedModel(
            model.system_,
            copy.copy(model) if is_learner else None,
            fitted_columns=getattr(model, "_fitted_columns", None),
            record=getattr(model, "fit_record_", None),
        )
    name = type(model).__name__
    if hasattr(model, "regressor") and hasattr(model, "inverse_func"):
        raise TypeError(
            f"The rules inside a {name} predict the transformed target. Explore "
            "model.regressor_, with model.transformer_.transform(y as one column) for y."
        )
    if hasattr(model, "explain") or hasattr(model, "refit"):
        raise ValueError(f"This {name} is not fitted: call fit first.")
    raise TypeError(
        "model must be a FuzzySystem, a fitted fuzzywidgets estimator, or a Pipeline or search "
        f"object that ends in one; got {name}."
    )
