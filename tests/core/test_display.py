from xml.etree import ElementTree

import pytest

import fuzzywidgets as fw
from tests.core.systems import EVERY_KIND, make_gaussian_system, sample_rows

XSS_PAYLOAD = '<img src=x onerror=alert(1)>"'


def parse_html(value):
    return ElementTree.fromstring(f"<div>{value._repr_html_()}</div>")


@pytest.mark.parametrize("system", EVERY_KIND.values(), ids=EVERY_KIND)
def test_html_contains_rules_and_explanation(system):
    assert len(parse_html(system).findall(".//tbody/tr")) == len(system.rules)
    explanation = system.explain(sample_rows(system)[0])
    assert explanation.sentence in "".join(parse_html(explanation).itertext())


def test_html_escapes_names():
    x = fw.Variable.even(XSS_PAYLOAD, (0, 1), [XSS_PAYLOAD, "b"])
    y = fw.Variable.categorical(XSS_PAYLOAD + "y", [XSS_PAYLOAD])
    system = fw.FuzzySystem(x, y, [x[XSS_PAYLOAD].then(y[XSS_PAYLOAD])], name=XSS_PAYLOAD)
    for value in (x, y, system, system.explain([0]), system.audit()):
        tree = parse_html(value)
        assert XSS_PAYLOAD[:-1] in "".join(tree.itertext())
        assert not any(e.tag.endswith("img") or "onerror" in e.attrib for e in tree.iter())


def test_html_wraps_long_names_but_not_numbers():
    x = fw.Variable.even("a_column_name_with_a_great_many_words", (0, 1), 2)
    y = fw.Variable.even("y", (0, 1), 2)
    explanation = fw.FuzzySystem(x, y, [x["low"].then(y["low"])]).explain([0.123])
    breaks = ["anywhere" in cell.get("style") for cell in parse_html(explanation).iter("td")]
    assert breaks == [False, True, False, False, False]


def test_symmetric_controller_displays_exact_zero():
    error = fw.Variable.even("error", (-5, 5), ["negative", "positive"], shape="bell")
    force = fw.Variable.even("force", (-7, 7), ["pull", "push"], shape="bell")
    rules = [error["negative"].then(force["push"]), error["positive"].then(force["pull"])]
    system = fw.FuzzySystem(error, force, rules)
    assert system.explain([0]).sentence.startswith("force is 0,")
    assert not system.predict([[0]] * 20).any()
    assert system(1e-9) < 0


def test_truncated_rule_keeps_consequent():
    text = "".join(parse_html(make_gaussian_system(rules=2, inputs=300)).itertext())
    assert "… THEN y = " in text and "1 of 2 rules" in text
