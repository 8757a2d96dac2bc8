"""The text format parser: syntax and error reporting."""

import pytest

import fuzzywidgets as fw
from tests.formats.sample_files import SAMPLE_DIRECTORY, get_sample_text, load_sample

HEADER = "INPUT a [0, 10]: lo, hi\nINPUT b [0, 10]: lo, hi\nOUTPUT o [0, 10]: lo, hi\n"
A, B, LO = fw.Is("a", "lo"), fw.Is("b", "hi"), fw.Is("o", "lo")


def test_str_reproduces_sample_text():
    assert str(load_sample("fan.fuzzy")) == get_sample_text("fan.fuzzy").partition("\n")[2].strip()


def test_parse_tipper_matches_reference():
    tipper = fw.parse("""
        input quality [0, 10]: poor, average, good
        input service [0, 10]: poor, average, good
        output tip [0, 25]
            low = triangle(0, 0, 13)
            medium = Triangle(a=0, b=13, c=25)  # by name
            high = triangle(13, 50/2, 25)
        if quality is poor or service is poor then tip is low
        If service Is average Then tip Is medium
        IF quality IS good
            # or food is free
            OR service IS good
        THEN tip IS high
    """)
    assert tipper(6.5, 9.8) == pytest.approx(19.858, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("IF a IS lo AND b IS hi OR a IS lo THEN o IS lo", ((A & B) | A).then(LO)),
        ("IF a IS lo AND (b IS hi OR a IS lo) THEN o IS lo", (A & (B | A)).then(LO)),
        ("IF NOT a IS lo AND b IS hi THEN o IS NOT lo", (~A & B).then(~LO)),
        ("IF a IS NOT VERY lo THEN (o IS lo) WITH 1/4", (~A.hedged("very")).then(LO, weight=0.25)),
        ("IF 'a' IS \"lo\" THEN o IS lo, o IS lo", A.then(LO, LO)),
        ("IF true THEN o IS lo WITH weight = .5", fw.And().then(LO, weight=0.5)),
    ],
)
def test_parse_builds_expected_rule(text, rule):
    assert fw.parse(HEADER + text).rules[0] == rule == fw.parse_rule(text, fw.parse(HEADER))


def test_parse_expands_formulas():
    system = fw.parse("""
        INPUT a [0, 1]: lo, hi
        INPUT b [-1, 1]
        OUTPUT o [0, 1]
          flat = -3
          sloped = -a
        IF a IS lo THEN o = 2*(a - 1) - b/4 + a*3 -1e1
    """)
    assert system.rules[0].consequents[0].function == fw.Affine(-12, {"a": 5, "b": -0.25})
    assert system.output.terms == {"flat": fw.Singleton(-3), "sloped": fw.Affine(0, {"a": -1})}


def test_partition_accepts_shape_and_extra_sets():
    system = fw.parse("INPUT a [0, 1]: x, y WITH shape = bell\n z = ramp(0, 1)\nOUTPUT o [0, 1]")
    assert [shape.kind for shape in system.inputs["a"].sets.values()] == ["bell", "bell", "ramp"]


@pytest.mark.parametrize(
    ("old", "new", "line", "error_text", "cause"),
    [
        ("heat IS mild", "haet IS mild", 17, "haet", "no input 'haet'. Did you mean 'heat'?"),
        ("IS brisk", "IS Brsk", 17, "Brsk", "'speed' has no set 'Brsk'. Did you mean 'brisk'?"),
        ("mild THEN", "mild THN", 17, "THN", "Did you mean THEN?"),
        ("heat IS mild", "heat IS mild && damp IS dry", 17, "&&", "Did you mean AND?"),
        ("heat IS mild", "heat IS mild | damp IS dry", 17, "|", "Did you mean OR?"),
        ("heat IS mild", "heat = mild", 17, "=", "Did you mean IS?"),
        ("heat IS mild", "heat >= 20", 17, ">", "Define a set"),
        ("WITH 0.5", "ELSE speed IS slow", 17, "ELSE", "no ELSE"),
        ("INPUT damp", "INPT damp", 8, "INPT", "Did you mean INPUT?"),
        ("IS mild", "IS verry mild", 17, "verry", "Did you mean 'very'?"),
        ("IS mild", "IS very NOT mild", 17, "NOT", "directly follow IS"),
        ("heat IS mild", "speed IS slow", 17, "IF", "'speed' depends on itself"),
        ("heat IS mild", "heat", 17, "heat", "Expected IS"),
        ("heat IS mild", "heat IS mild-ish", 17, "-ish", "needs quotes"),
        ("heat IS mild", 'heat IS "mild', 17, "", "closing quote"),
        (" THEN speed IS brisk WITH 0.5", "", 17, "", "Unexpected end of line"),
        ("WITH 0.5", "WITH -5", 17, "IF", "at least 0"),
        ("WITH 0.5", "WITH 0.5, 0.6", 17, "0.6", "Duplicate setting 'weight'"),
        ("WITH 0.5", "WITH enabled = no", 17, "no", "true or false"),
        ("speed IS brisk", "speed = 3", 17, "IF", "not a formula"),
        ("speed IS brisk", "speed = heat*damp", 17, "*", "linear"),
        ("gaussian(0, 30)", "gausian(0, 30)", 9, "gausian", "Did you mean 'gaussian'?"),
        ("gaussian(0, 30)", "gaussian(0)", 9, "gaussian", "gaussian(center, sigma, [floor])"),
        ("gaussian(0, 30)", "gaussian(0, 3O)", 9, "3O", "Expected a number"),
        ("gaussian(0, 30)", "gaussian(0, 1/0)", 9, "/", "Division by zero"),
        ("(15, 25, 35, 45)", "(50, 40, 30, 20)", 13, "trapezoid", "a <= b <= c <= d"),
        ("wet = ", "dry = ", 10, "dry", "Duplicate set 'dry'"),
        ("INPUT damp", "INPUT heat", 8, "heat", "Duplicate variable 'heat'"),
        ("[0, 100]", "[100, 0]", 8, "INPUT", "low < high"),
        ("[0, 100]", "{a, b}", 8, "damp", "cannot have sets"),
        ("[0, 100]", "{18-25, 26-40}", 8, "18-25", "needs quotes"),
        ("default = 30", "defualt = 30", 11, "defualt", "Did you mean 'default'?"),
        ("default = 30", "defuzzifier = centriod", 11, "OUTPUT", "Did you mean 'centroid'?"),
        ("SYSTEM fan", "SYSTEM fan WITH and = prod", 2, "SYSTEM", "Did you mean 'product'?"),
        ("SYSTEM fan", "x = ramp(0, 1)", 2, "x", "must follow its INPUT or OUTPUT"),
        ("\nIF heat IS", "\nA: IF heat IS", 17, "A:", "Duplicate rule name 'A'"),
    ],
)
def test_errors_report_line_column_and_cause(old, new, line, error_text, cause):
    text = get_sample_text("fan.fuzzy", old, new)
    with pytest.raises(fw.FormatError) as exc_info:
        fw.parse(text)
    error = exc_info.value
    assert cause in error.cause
    assert error.line == line
    assert text.split("\n")[line - 1][error.column - 1 :].startswith(error_text)
    first_line, excerpt, caret_line = str(error).split("\n")
    assert first_line.startswith(f"line {line}: ")
    assert excerpt[caret_line.index("^") :].startswith(error_text)


def test_levels_parse_as_strings_numbers_and_booleans():
    system = fw.parse('INPUT a {self-employed, "18-25", -1,-2.5, true}\nOUTPUT o [0, 1]')
    assert system.inputs["a"].levels == ("self-employed", "18-25", -1, -2.5, True)


def test_parsers_reject_wrong_argument_types():
    with pytest.raises(TypeError, match=r"For a file, use fw\.load"):
        fw.parse(SAMPLE_DIRECTORY / "fan.fuzzy")
    with pytest.raises(TypeError, match="Expected a FuzzySystem; got str"):
        fw.parse_rule("IF a IS lo THEN o IS lo", HEADER)


@pytest.mark.parametrize("text", ["", "# nothing", "INPUT a [0, 1]"])
def test_incomplete_system_error_shows_example(text):
    with pytest.raises(ValueError, match="needs a line such as"):
        fw.parse(text)


@pytest.mark.parametrize("text", ["", "IF a IS lo THEN o = 1", "IF a IS lo THEN o IS lo\nIF"])
def test_parse_rule_validates_against_system(text):
    with pytest.raises(fw.FormatError):
        fw.parse_rule(text, fw.parse(HEADER))


def test_rules_that_differ_only_in_modifiers_keep_their_own():
    system = fw.parse("INPUT a [0, 1]: low, high\nOUTPUT y [0, 1]: low, high")
    for first, second in [("", "NOT "), ("NOT very ", ""), ("very somewhat ", "very ")]:
        text = f"IF a IS {first}low OR a IS {second}high THEN y IS {first}high WITH 0.5"
        assert str(fw.parse_rule(text, system)) == text
    with pytest.raises(fw.FormatError) as error:
        fw.parse_rule("IF a IS NOT very low THEN THEN", system)
    assert error.value.column == 27
