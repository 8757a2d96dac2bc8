"""The %%fuzzy cell magic, in a real IPython shell."""

import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from tests.formats.sample_files import get_sample_text, load_sample


@pytest.fixture
def shell(tmp_path):
    config = Config(HistoryManager={"enabled": False})
    shell = InteractiveShell(config=config, ipython_dir=str(tmp_path))
    shell.run_line_magic("load_ext", "fuzzywidgets")
    yield shell
    shell.cleanup()


def test_magic_defines_variable_and_returns_workbench(shell):
    view = shell.run_cell(f"%%fuzzy blower\n{get_sample_text('fan.fuzzy')}").result
    assert shell.user_ns["blower"] == load_sample("fan.fuzzy")
    assert view.system == load_sample("fan.fuzzy")


def test_magic_names_view_and_says_where_edits_are(shell):
    shell.user_ns["blower_view"] = "the user's own"
    view = shell.run_cell(f"%%fuzzy blower\n{get_sample_text('fan.fuzzy')}").result
    assert view.scores["remarks"] == []
    view.workbench.delete_rule("R1")
    assert view.scores["remarks"] == ["Your edits are in blower_view_.system, not in blower."]
    assert (shell.user_ns["blower_view"], shell.user_ns["blower_view_"]) == ("the user's own", view)


def test_magic_rerun_keeps_edited_workbench_in_out(shell):
    cell = f"%%fuzzy blower\n{get_sample_text('fan.fuzzy')}"
    first = shell.run_cell(cell, store_history=True, cell_id="a").execution_count
    shell.user_ns["Out"][first].workbench.delete_rule("R1")
    shell.run_cell(cell, store_history=True, cell_id="a").raise_error()
    assert shell.user_ns["Out"][first].system == load_sample("fan.fuzzy").without_rule("R1")


def test_magic_quiet_names_system_and_prints_nothing(shell, capsys):
    text = get_sample_text("fan.fuzzy", "SYSTEM fan", "")
    assert shell.run_cell_magic("fuzzy", "blower --quiet", text) is None
    assert shell.user_ns["blower"].name == "blower"
    assert not capsys.readouterr().out


def test_magic_error_reports_cell_line_and_keeps_variable(shell):
    shell.user_ns["blower"] = "old"
    with pytest.raises(UsageError, match=r"line 18: .*Did you mean 'mild'"):
        shell.run_cell_magic("fuzzy", "blower", get_sample_text("fan.fuzzy", "IS mild", "IS mold"))
    assert shell.user_ns["blower"] == "old"


@pytest.mark.parametrize("line", ["", "two names", "2fast", "class"])
def test_magic_rejects_invalid_identifier(shell, line):
    with pytest.raises(UsageError, match="%%fuzzy tipper"):
        shell.run_cell_magic("fuzzy", line, get_sample_text("fan.fuzzy"))
