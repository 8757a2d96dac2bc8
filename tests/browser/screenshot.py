"""Save screenshots of widgets in JupyterLab: light theme, and dark theme at 700 pixels.

    python -m tests.browser.screenshot OUTPUT_DIRECTORY cell.py [cell.py ...]

Each file is the code of one cell, whose last value is a widget.
"""

import sys
import tempfile
from pathlib import Path

from tests.browser.lab import launch_chromium, start_jupyterlab

if __name__ == "__main__":
    output_directory, *cell_paths = map(Path, sys.argv[1:])
    with (
        tempfile.TemporaryDirectory() as directory,
        launch_chromium() as browser,
        start_jupyterlab(browser, Path(directory)) as lab,
    ):
        for theme, width in [("Light", None), ("Dark", 700)]:
            lab.set_theme(theme)
            for cell_path in cell_paths:
                lab.show_cell(cell_path.read_text())
                lab.save_screenshot(
                    output_directory / f"{cell_path.stem}-{theme.lower()}.png", width
                )
        print(*lab.page_errors, sep="\n")
