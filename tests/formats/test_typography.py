"""Typographic punctuation parses like ASCII, or the error reports it as the root cause."""

import pytest

import fuzzywidgets as fw

HEADER = "INPUT x [0,10]: low, high\nOUTPUT y [0,30]\n"
RULE = "IF x IS low THEN y = 1"
LINE_BREAKS = "\v\f\x85\u2028\u2029"
MINUS, DASH = "\N{MINUS SIGN}", "\N{EN DASH}"


@pytest.mark.parametrize("character", LINE_BREAKS)
def test_unicode_line_break_ends_comment_and_line(character):
    ascii_text = f"{HEADER}# it's a 5\" pipe\n{RULE} # first\n{RULE}\n{RULE}"
    pasted = ascii_text.replace("\n", character)
    assert fw.parse(pasted) == fw.loads(pasted.encode(), "fuzzy") == fw.parse(ascii_text)


@pytest.mark.parametrize("quote", ['"', "'"])
@pytest.mark.parametrize("character", [*LINE_BREAKS, MINUS, DASH, "\u201cb\u201d", "\u2018b\u2019"])
def test_quoted_name_preserves_unicode_punctuation(character, quote):
    name = f"a # {character} c"
    system = fw.parse(f"INPUT {quote}{name}{quote} [0, 1]\nOUTPUT y [0, 1]")
    assert list(system.inputs) == [name]
    assert fw.parse(str(system)) == system


@pytest.mark.parametrize("minus", [MINUS, DASH])
def test_dashes_parse_as_minus(minus):
    ascii_text = "INPUT x [-5, 5]\n low = ramp(0,-5)\nINPUT k {-1, 1}\nOUTPUT y [0, 1]\n"
    rule = "IF x IS low THEN y = -2 - x*-3"
    system = fw.parse(ascii_text + rule)
    assert fw.parse((ascii_text + rule).replace("-", minus)) == system
    assert fw.parse_rule(rule.replace("-", minus), system) == system.rules[0]


def test_names_preserve_inner_dashes_and_apostrophes():
    levels = (f"18{DASH}25", "driver\u2019s", "it's")
    system = fw.parse(f"INPUT x {{{', '.join(levels)}}} # note\vOUTPUT y [0, 1]")
    assert system.inputs["x"].levels == levels


@pytest.mark.parametrize("quotes", ["\u201c\u201d", "\u201e\u201c", "\u2018\u2019"])
def test_curly_quotes_parse_as_quotes(quotes):
    text = "INPUT <room #1> [0, 1]: <low>, <a\u2019s b>\nOUTPUT y [0, 1]\n"
    text += "IF <room #1> IS low THEN y = 1"
    pasted, ascii_text = (text.translate(str.maketrans("<>", pair)) for pair in (quotes, '""'))
    assert fw.parse(pasted) == fw.parse(ascii_text)


@pytest.mark.parametrize(
    ("line", "error_text", "cause"),
    [
        (f"{RULE} WITH 0,5\n{RULE} WITH 0,7", ",5", "with a point"),
        ("IF x IS low THEN y = 2,5", ",5", "with a point"),
        ("IF x IS low THEN y = 2*(x - 0,5)", ",5", "with a point"),
        ("OUTPUT z [0,1] WITH default = 0,5", ",5", "with a point"),
        ("a = gaussian(5, 0,5)", ",5", "with a point"),
        (f"IF x IS low THEN y = 2{DASH}x", DASH, "For a minus, type -"),
        (f"IF x IS low THEN y = 1e{MINUS}3", MINUS, "For a minus, type -"),
        ('IF x IS "low\u201d THEN y = 1', "\u201d", "straight quotes"),
        ("OUTPUT z [0,1] WITH defualt = 0", "defualt", "Did you mean 'default'?"),
        ("a = gausian(5,1)", "gausian", "Did you mean 'gaussian'?"),
        (f"IF x IS lo THEN y = 1 # 0,5 {DASH} 1", "lo ", "Did you mean 'low'?"),
    ],
)
def test_error_reports_typographic_root_cause(line, error_text, cause):
    with pytest.raises(fw.FormatError) as exc_info:
        fw.parse(HEADER + line)
    assert cause in exc_info.value.cause
    assert exc_info.value.line == 3
    assert line[exc_info.value.column - 1 :].startswith(error_text)


def test_normalization_mismatch_error_suggests_valid_name():
    system = fw.parse(HEADER.replace("low", "tie\u0300de"))
    with pytest.raises(fw.FormatError, match="Unicode normalization form") as exc_info:
        fw.parse_rule(RULE.replace("low", "ti\xe8de"), system)
    spelling = exc_info.value.cause.split()[-1].removesuffix(".")
    assert fw.parse_rule(RULE.replace("low", spelling), system).uses("x", "tie\u0300de")
