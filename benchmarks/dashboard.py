"""Time the dashboard of 1,000 cases and a year, built and shown: python benchmarks/dashboard.py"""

import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

import scale

NIGHTS = 365
VIEWS = ("overview", "case?name=Model0_ddp_dlperf_b0_1n1g", "compare")


def seconds_to_show(browser: Browser, address: str) -> float:
    """In a new page with nothing cached, until the frame after the view is complete."""
    with browser.new_page(viewport={"width": 1300, "height": 900}) as page:
        start = time.perf_counter()
        page.goto(address)
        page.wait_for_function("() => document.querySelector('main').ariaBusy === 'false'")
        page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db, out = f"{folder}/t.db", Path(folder, "site")
        scale.fill(db, NIGHTS)
        for _ in range(3):
            print(f"build: {scale.cost('site', str(out), '--db', db)}", flush=True)
        print(f"size: {sum(path.stat().st_size for path in out.rglob('*')) / 1e6:.0f} MB")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            for view in VIEWS:
                times = [
                    seconds_to_show(browser, f"{(out / 'index.html').as_uri()}#{view}") for _ in range(5)
                ]
                print(f"{view}: median {median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
