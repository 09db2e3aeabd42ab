"""Chromium, for the tests of the pages and of the desk."""

import shutil

import pytest

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
IN_CHROMIUM = [
    pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH"),
    pytest.mark.xdist_group("pages"),
]
