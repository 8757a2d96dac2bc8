"""Fixtures that share one browser, server, kernel and page between tests."""

import shutil

import pytest

from tests.browser.lab import launch_chromium, start_jupyterlab


@pytest.fixture(scope="session")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def shared_lab(browser, tmp_path_factory):
    with start_jupyterlab(browser, tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def lab(shared_lab):
    """The shared notebook. A console error, dialog or non-loopback request fails the test."""
    shared_lab.page_errors.clear()
    shutil.rmtree(shared_lab.directory / ".fuzzywidgets_state_dir", ignore_errors=True)
    yield shared_lab
    assert shared_lab.page_errors == []
