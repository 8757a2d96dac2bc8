"""The tables that the noise study accepts and rejects."""

import numpy as np
import pandas as pd
import pytest

import fuzzywidgets as fw

x = np.linspace(0, 1, 40)


def compute_rmse(X):
    return fw.studies.noise_study(X, x**2, levels=[0.1], n_seeds=1).runs["rmse"].tolist()


@pytest.mark.parametrize("X", [x, x.tolist(), pd.Series(x), {"x": x}, [{"x": v} for v in x]])
def test_single_input_in_any_form_equals_one_column(X):
    assert compute_rmse(X) == compute_rmse(x[:, None])


def test_categorical_or_missing_input_is_named():
    with pytest.raises(ValueError, match="Drop the categorical 'group'"):
        compute_rmse({"x": x, "group": ["a", "b"] * 20})
    with pytest.raises(ValueError, match="Drop those that lack 'gap'"):
        compute_rmse({"x": x, "gap": np.where(x < 0.5, x, np.nan)})
