"""Run the demo, and photograph its console while the robot fetches the predicted part."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

KITTER = str(Path(sys.executable).with_name("kitter"))


def main(out: str) -> None:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        environment = os.environ | {"KITTER_HOME": home}
        with subprocess.Popen(
            [KITTER, "demo", "--headless"], env=environment, stderr=subprocess.PIPE, text=True
        ) as demo:
            try:
                assert demo.stderr
                link = next(line.split()[-1] for line in demo.stderr if "Console:" in line)
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1280, "height": 880})
                page.goto(link)
                page.get_by_text("predicted and confirmed").wait_for(timeout=120_000)
                page.screenshot(path=out)
            finally:
                demo.terminate()


if __name__ == "__main__":
    main(sys.argv[1])
