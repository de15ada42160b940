"""A real Chromium, for the tests and the benchmark of the report."""

import contextlib
import os
import shutil

from playwright.sync_api import sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@contextlib.contextmanager
def chromium():
    """The browser, or None if there is none."""
    with sync_playwright() as playwright:
        places = [*map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))]
        path = next((it for it in [*places, playwright.chromium.executable_path] if it and os.path.exists(it)), None)
        if not path:
            yield None
            return
        with playwright.chromium.launch(executable_path=path, args=_QUIET) as browser:
            yield browser
