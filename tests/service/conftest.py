import shutil

import pytest
from playwright.sync_api import sync_playwright

from dashboard import QUIET
from rig import PATIENCE_S, Service


@pytest.fixture(scope="package")
def demo():
    with Service("demo") as service:
        service.reaches("demo-eeg", state="running")
        yield service


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        page.set_default_timeout(1000 * PATIENCE_S)
        yield page
