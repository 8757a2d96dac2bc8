"""How nbval treats the notebooks. It compares text; drawings are the browser test's job."""

import os
import tempfile
from pathlib import Path

import matplotlib.font_manager  # noqa: F401 (or else the first plot ever says that it lists fonts)

from fuzzywidgets.course.command import copy_lessons

# Whether a fit takes long enough to show its progress bar depends on the machine.
os.environ["TQDM_MININTERVAL"] = "inf"


def pytest_collectstart(collector):
    if collector.path.suffix == ".ipynb":
        collector.skip_compare += ("text/html", "application/vnd.plotly.v1+json")


def pytest_runtest_call(item):
    """Run each notebook in a temporary directory, so that it resumes and overwrites no file."""
    if item.cell_num == 0:
        directory = tempfile.TemporaryDirectory()
        item.config.add_cleanup(directory.cleanup)
        copy_lessons(Path(directory.name))
        kernel = item.parent.kernel
        code = f"import os; os.chdir({directory.name!r})"
        kernel.await_reply(kernel.execute_cell_input(code), timeout=60)
