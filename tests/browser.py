"""A real headless Chromium that reaches no other machine, and notes every error and outside request."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"viewport": {"width": 375, "height": 740}, "is_mobile": True, "has_touch": True}


@contextlib.contextmanager
def running():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        assert not os.environ.get("TEST_BROWSER"), "Chromium is not installed"
        pytest.skip("Chromium is not installed; .ci/run installs it")
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program, args=[offline])


@contextlib.contextmanager
def watched(browser, base, **options):
    """A page that may ask only for what lies under `base`."""
    faults = []
    with browser.new_context(**{"viewport": {"width": 1280, "height": 1400}, **options}) as context:
        page = context.new_page()
        page.on(
            "console", lambda message: message.type in ("error", "warning") and faults.append(message.text)
        )
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url.startswith(base) or faults.append(request.url))
        yield page
    assert faults == []


def settled(page):
    """After an address has changed, which the page hears of a moment later."""
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    page.wait_for_selector("main[aria-busy=false]")
    return page


@contextlib.contextmanager
def visitor(browser, site):
    """Gives a function that opens a view of the site in this folder. Equal options share a page."""
    base, pages = f"{site.resolve().as_uri()}/", {}
    with contextlib.ExitStack() as stack:

        def opened(view, **options):
            if repr(options) not in pages:
                pages[repr(options)] = stack.enter_context(watched(browser, base, **options))
            page = pages[repr(options)]
            page.goto(f"{base}index.html#{view}")
            return settled(page)

        yield opened


def compared(page):
    """The case, the metric and the verdict of each row of a comparison that has figures on both sides."""
    rows = page.locator("main > div table").last.locator("tbody tr").all_inner_texts()
    found = set()
    for case, metric, _, _, change, *_ in (row.split("\t") for row in rows):
        if "%" in change:
            found.add((case, metric.lower(), change.partition(" ")[2] or "same"))
    return found


def middle_of(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def points(page, line=0):
    """The markers of one line of the first chart. Line 0 is the case's own, and overlays follow."""
    return page.locator(".chart").first.locator(f".line{line} .point")


def drawn(page, selector):
    """The figures that a line of the first chart goes through, as a reader would take them off its y axis."""
    return page.locator(".chart").first.evaluate(
        """(chart, selector) => {
          const ticks = [...chart.querySelectorAll(".value")].map((text) => ({
            y: Number(text.getAttribute("y")), value: parseFloat(text.textContent.replaceAll(",", "")),
          }));
          const [low, high] = [ticks[0], ticks.at(-1)];
          const heights = [...chart.querySelectorAll(selector)].flatMap((line) =>
            line.points ? [...line.points].map(({ y }) => y) : line.y1.baseVal.value);
          return heights.map((y) => low.value + ((y - low.y) * (high.value - low.value)) / (high.y - low.y));
        }""",
        selector,
    )
