"""A set named "very low" is distinguished from the hedge `very` on the set "low"."""

from itertools import product

import pytest

import fuzzywidgets as fw

pytestmark = pytest.mark.filterwarnings("error")
SETS = 'low, "very low", "not low", "very high", "medium low"'
HEADER = f"INPUT x [0, 10]: {SETS}\nOUTPUT y [0, 10]: {SETS}\n"
LOW = fw.Is("x", "low")


@pytest.mark.parametrize("rule", ["IF x IS {} THEN y IS low", "IF x IS low THEN y IS {}"])
@pytest.mark.parametrize(
    ("tokens", "message"),
    [
        ("very low", 'ambiguous.* Write "very low" for the first, or very "low" to'),
        ("NOT low", 'ambiguous.* Write "not low" for the first, or NOT "low" to'),
        ("not Very low", 'ambiguous.* Write "very low" for the first, or Very "low" to'),
        ("very high", 'needs quotes. Write "very high"'),
        ("medium low", 'needs quotes. Write "medium low"'),
    ],
)
def test_unquoted_multiword_set_name_is_rejected(rule, tokens, message):
    with pytest.raises(fw.FormatError, match=message):
        fw.parse(HEADER + rule.format(tokens))
    with pytest.raises(fw.FormatError, match=message):
        fw.parse_rule(rule.format(tokens), fw.parse(HEADER))


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ('"very low"', fw.Is("x", "very low")),
        ('very "low"', LOW.hedged("very")),
        ('NOT "low"', ~LOW),
        ("somewhat low", LOW.hedged("somewhat")),
    ],
)
def test_quoting_selects_set_or_hedge(tokens, expected):
    rule = f"IF x IS {tokens} THEN y IS low"
    system = fw.parse(HEADER + rule)
    assert system.rules[0].antecedent == expected
    assert str(system).endswith(rule)


def test_multiword_names_and_hedges_round_trip():
    names = ["low", "very", "0", "very low", "Not low", "very very", "not 0", "a IS very low)"]
    x, y = (fw.Variable.even(name, (0, 1), names) for name in ("x IS very low AND ", "very"))
    rules = []
    for name, hedges in product(names, [(), ("very",), ("very", "very"), ("indeed", "very")]):
        a, b = x[name].hedged(*hedges), y[name].hedged(*hedges)
        rules += [((a & ~a) | a).then(b, ~b), (~a).then(b, weight=0.5)]
    system = fw.FuzzySystem(x, y, rules)
    assert fw.parse(str(system)) == fw.loads(fw.dumps(system, "fuzzy"), "fuzzy") == system


def test_loads_rejects_ambiguous_fuzzy_file():
    with pytest.raises(fw.FormatError, match=r'line 3: .* is ambiguous.* very "low"'):
        fw.loads(HEADER + "IF x IS very low THEN y IS low", "fuzzy")
