"""Takes the README's picture of the web page, from a running `kgrag serve demo.kg`."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1040, "height": 600})
    page.goto("http://127.0.0.1:8000/#/try?text=Apple+6.1+inch+A17+pro")
    page.get_by_text("Prompts").wait_for()
    page.screenshot(path=Path(__file__).with_name("page.png"), full_page=True)
