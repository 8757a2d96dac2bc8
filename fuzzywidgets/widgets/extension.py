"""The ``%%fuzzy`` cell magic."""

import keyword
from typing import Any

from IPython.core.error import UsageError

import fuzzywidgets

from ..formats.errors import FormatError
from ..formats.text.reader import parse


def load_ipython_extension(shell: Any) -> None:
    """Register ``%%fuzzy``. IPython calls this on ``%load_ext fuzzywidgets``."""

    def fuzzy(line: str, cell: str) -> object:
        """Define a fuzzy system from the text in this cell, and show its workbench.

            %%fuzzy heater
            INPUT room [10, 30]: cold, warm
            OUTPUT power [0, 100]: low, high
            IF room IS cold THEN power IS high
            IF room IS warm THEN power IS low

        `heater` is the system as written, and `heater_view.system` has the edits.
        Add --quiet after the name to show nothing.
        """
        arguments = line.partition("#")[0].split()
        names = [word for word in arguments if word not in ("-q", "--quiet")]
        if len(names) != 1 or not names[0].isidentifier() or keyword.iskeyword(names[0]):
            raise UsageError("Give the system a Python name, as in: %%fuzzy tipper")
        try:
            system = parse(f"\n{cell}")  # so that lines count from the top of the cell
        except FormatError as error:
            raise UsageError(str(error)) from None  # shown without a traceback
        system = shell.user_ns[names[0]] = system if system.name else system.replace(name=names[0])
        if names != arguments:
            return None
        view, view_name = fuzzywidgets.explore(system), f"{names[0]}_view"
        while not isinstance(shell.user_ns.get(view_name, view), type(view)):
            view_name += "_"  # the user's own variable keeps its value
        shell.user_ns[view_name] = view
        view.edit_remark = f"Your edits are in {view_name}.system, not in {names[0]}."
        return view  # As the cell's result, a view with edits stays in `Out` when it runs again.

    shell.register_magic_function(fuzzy, "cell")
