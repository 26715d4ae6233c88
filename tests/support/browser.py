"""The system's Chromium, driven by Playwright."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright


@asynccontextmanager
async def browser_page(**options):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "these tests need Chromium; install it with: sudo apt-get install chromium"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        try:
            yield await browser.new_page(viewport={"width": 1280, "height": 800}, **options)
        finally:
            await browser.close()
