"""Time the dashboard of 1,000 cases and a year, built and shown: python benchmarks/dashboard.py [SITE...]

Each SITE is a dashboard that another release has built of the same data. All are opened in turns.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

import scale

NIGHTS = 365
TURNS = 7
VIEWS = ("overview", "case?name=Model0_ddp_dlperf_b0_1n1g", "compare", "net")


def seconds_to_show(browser: Browser, address: str) -> tuple[float, float]:
    """In a new page with nothing cached, until the frame after the view is complete.

    The second figure is the processor time of the page's process, which a busy machine hardly moves.
    """
    with browser.new_page(viewport={"width": 1300, "height": 900}) as page:
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")
        start = time.perf_counter()
        page.goto(address)
        page.wait_for_function("() => document.querySelector('main').ariaBusy === 'false'")
        page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        seconds, metrics = time.perf_counter() - start, session.send("Performance.getMetrics")["metrics"]
        return seconds, next(each["value"] for each in metrics if each["name"] == "ProcessTime")


def show(sites: list[Path]) -> None:
    for site in sites:
        print(f"{site.name}: {sum(path.stat().st_size for path in site.rglob('*')) / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for view in VIEWS:
            addresses = [f"{(site / 'index.html').resolve().as_uri()}#{view}" for site in sites]
            turns = [[seconds_to_show(browser, address) for address in addresses] for _ in range(TURNS)]
            for site, own in zip(sites, zip(*turns, strict=True), strict=True):
                clock, processor = map(median, zip(*own, strict=True))
                print(f"{site.name}, {view}: {clock:.2f} s, and {processor:.2f} s of processor", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db, out = f"{folder}/t.db", Path(folder, "site")
        scale.fill(db, NIGHTS)
        for _ in range(3):
            print(f"build: {scale.cost('site', str(out), '--db', db)}", flush=True)
        show([out, *map(Path, sys.argv[1:])])


if __name__ == "__main__":
    main()
