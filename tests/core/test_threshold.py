"""The decision threshold of a two-class output, for every kind that has classes."""

import re

import numpy as np
import pytest

import fuzzywidgets as fw
from tests.core.systems import (
    EVERY_KIND,
    make_bird_classifier,
    make_gaussian_system,
    make_tipper,
    sample_rows,
)

pytestmark = pytest.mark.filterwarnings("ignore::fuzzywidgets.UncoveredWarning")
SYSTEMS = {
    **{name: s for name, s in EVERY_KIND.items() if len(s.output.levels) == 2},
    "calibrated": make_bird_classifier(calibration=fw.Calibration((0, 0.5), (2, 2), (0.1, 0.1))),
    "sugeno": make_gaussian_system(classes=2),
}


@pytest.mark.parametrize("threshold", [0, 0.2, 0.8, 1])
@pytest.mark.parametrize("name", SYSTEMS)
def test_threshold_decides_predictions_explanations_and_traces(name, threshold):
    original = SYSTEMS[name]
    system, X = original.with_output(threshold=threshold), sample_rows(original)
    probabilities, covered, levels = (
        system.predict_proba(X),
        system.covered(X),
        system.output.levels,
    )
    assert np.array_equal(probabilities, original.predict_proba(X))
    assert system.output.calibration == original.output.calibration
    expected = [levels[int(p >= threshold)] for p in probabilities[covered, 1]]
    assert system.predict(X)[covered].tolist() == expected
    assert system.predict(X)[~covered].tolist() == original.predict(X)[~covered].tolist()
    for row, label in list(zip(X[covered], expected, strict=True))[:20]:
        explanation = system.explain(row)
        relation = "reaches" if label == levels[1] else "is below"
        pattern = rf"{label}, since P\({levels[1]}\) = (\S+) {relation} the threshold {threshold}\b"
        match = re.search(pattern, explanation.sentence)
        assert (float(match[1]) >= threshold) == (label == levels[1])
        *_, last_step = explanation.output.trace_steps(explanation.output.ranking)
        assert re.match(pattern, last_step.lines[-1][1])


@pytest.mark.parametrize("name", SYSTEMS)
def test_threshold_survives_json_text_and_python(name):
    system, namespace = SYSTEMS[name].with_output(threshold=0.3), {}
    exec(fw.to_python(system), namespace)
    copies = [
        fw.loads(fw.dumps(system, "json"), "json"),
        fw.parse(str(system)),
        namespace["system"],
    ]
    assert [copy.output.threshold for copy in copies] == [0.3] * 3


@pytest.mark.parametrize(
    ("system", "threshold", "message"),
    [
        (make_bird_classifier(), 1.5, r"in \[0, 1\]; got 1.5"),
        (make_bird_classifier(), np.nan, "finite number"),
        (make_gaussian_system(classes=3), 0.5, "exactly 2 classes; got 3"),
        (make_tipper(), 0.5, "exactly 2 classes; got 0"),
    ],
)
def test_invalid_threshold_is_rejected(system, threshold, message):
    with pytest.raises(ValueError, match=message):
        system.with_output(threshold=threshold)
