"""The dashboard, in a browser."""

import contextlib
import functools
import re
import threading
from graphlib import TopologicalSorter
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

import browser
from browser import PHONE, drawn, middle_of, points, settled
from helpers import Repo, light_suite, store_night, tracker, write
from tracker import bundled
from tracker.report.phrases import Phrases

pytestmark = pytest.mark.xdist_group("browser")

HOSTILE = "</script><script>alert(1)</script><img src=x onerror=alert(2)> <a href='//x.invalid'>%{y}</a>"
URL = "https://git.example.invalid/team/models"
SLOW, GRAPH, BROKEN = "Net_ddp_dlperf_b8_1n1g", "Net_graph_dlperf_b8_1n1g", "Net_graph_dlperf_b8_1n8g"


def sha(night):
    return f"{night:02}" + "ab" * 19


@pytest.fixture(scope="module")
def chromium():
    with browser.running() as running:
        yield running


@pytest.fixture
def visit(chromium):
    """Builds the dashboard, and opens it as a file."""
    with contextlib.ExitStack() as stack:

        def opened(view="", base=None, **options):
            if not Path("site").exists():
                tracker("site", "site")
            base = base or f"{Path('site').resolve().as_uri()}/"
            page = stack.enter_context(browser.watched(chromium, base, **options))
            page.goto(f"{base}index.html#{view}")
            return settled(page)

        yield opened


@pytest.fixture
def month():
    """From the 9th on two cases are slow, from the 11th another fails, and on the 5th the driver changes."""
    for night in range(1, 13):
        slow = (10 if night < 9 else 15) + night % 3 / 50
        results = {
            SLOW: {"latency": slow, "memory": 900, "prepare": 4},
            HOSTILE: slow,
            GRAPH: {"latency": 4 + night % 2 / 100, "memory": 700},
            BROKEN: 2 if night < 11 else ("oom", HOSTILE),
        }
        facts = {"driver": "570" if night < 5 else HOSTILE}
        store_night(
            f"2026-03-{night:02}", sha(night), results, position=night, repo_url=URL, environment=facts
        )


def names(page):
    return page.locator(".line [role=rowheader]").all_inner_texts()


def marks(page, name):
    row = page.locator(".line", has=page.get_by_role("link", name=name, exact=True))
    return "".join(text or "." for text in row.locator(".cell").all_inner_texts())


def point_at(page, number):
    return middle_of(points(page).nth(number))


def test_the_scripts_import_each_other_in_no_circle_and_none_is_left_over():
    imports = {
        path.name: re.findall(r'from "tracker/(.+)";', path.read_text())
        for path in (bundled.TEMPLATES / "site/scripts").iterdir()
    }
    assert sorted(TopologicalSorter(imports).static_order()) == sorted(imports)
    assert set(imports).difference(*imports.values()) == {"app.js"}


def test_a_page_without_its_folder_says_what_is_missing(month, chromium):
    tracker("site", "site")
    Path("site/index.html").rename("alone.html")
    with chromium.new_page() as page:
        with page.expect_event("pageerror"):
            page.goto(Path("alone.html").resolve().as_uri())
        expect(page.locator("main")).to_have_text(Phrases("en")("site.no_scripts"))


def test_the_overview_says_what_is_wrong_and_filters_by_axes(month, visit):
    page = visit()
    expect(page.locator("h1")).to_have_text("🟠 Nothing new · known: 1 regression open, 1 case failing")
    assert (marks(page, SLOW), marks(page, BROKEN)) == ("○○......▲▲▲▲", "○○........✕✕")
    expect(page.locator(".line", has_text=SLOW).locator(".latest")).to_have_text("15 ms")
    page.get_by_label("Mode", exact=True).select_option("graph")
    assert names(settled(page)) == [GRAPH, BROKEN]
    page.get_by_label("Only trouble").check()
    assert names(settled(page)) == [BROKEN]
    assert names(visit(page.url.partition("#")[2])) == [BROKEN]
    page.go_back()
    page.get_by_label("Name contains").fill("1N1G")
    assert names(settled(page)) == [GRAPH]
    assert marks(visit("overview?metric=memory"), SLOW) == "○○.........."
    assert marks(visit("overview?night=2026-03-09"), SLOW) == "○○......▲"


def test_a_case_shows_its_band_incident_and_environment_and_leads_to_its_commits(month, visit):
    page = visit()
    page.get_by_role("grid").get_by_role("link", name=SLOW).click()
    expect(settled(page).locator(".panel h2")).to_contain_text(["Latency", "Memory"])
    band, own = drawn(page, ".band"), drawn(page, ".line0 polyline")
    assert (
        drawn(page, ".middle")[-1] == pytest.approx(10.02, rel=1e-4)
        and min(band) < 10 < max(band) < 11 < own[-1]
    )
    for sign, number in (("◆", 4), ("#1", 8)):
        event = page.locator(".chart").first.get_by_text(sign)
        assert middle_of(event)[0] == pytest.approx(point_at(page, number)[0], abs=2)

    page.evaluate("window.open = (url) => { window.opened = url; }; 0")
    page.mouse.move(*point_at(page, 8))
    expect(page.locator(".tooltip")).to_contain_text(f"{sha(9)[:7]} · 2026-03-0915 ms+50% against")
    page.mouse.click(*point_at(page, 8))
    page.wait_for_function("() => window.opened")
    assert page.evaluate("window.opened") == f"{URL}/commit/{sha(9)}"

    page.get_by_label("graph", exact=True).check()
    assert max(drawn(settled(page), ".line1 polyline")) == pytest.approx(4.01, rel=1e-4)
    page.get_by_text("Start-up and other figures").click()
    expect(page.locator("details .chart svg").first).to_be_visible()


def test_an_incident_leads_to_a_comparison_of_any_two_commits(month, visit):
    page = visit()
    page.get_by_role("link", name="50% slower").click()
    expect(settled(page).locator("tr", has_text=SLOW)).to_contain_text("10.02 ms15 ms+50% worse")
    page.get_by_role("link", name="Compare the commits before").click()
    expect(settled(page).get_by_role("status")).to_have_text("2 worse · 4 with no clear change")
    page.get_by_label("Head", exact=True).select_option(sha(12))
    expect(page.locator("tbody tr").first).to_contain_text(f"{BROKEN}ok✕ out of memory")
    page.get_by_role("button", name="Swap").click()
    expect(page.get_by_role("status")).to_contain_text("3 better")
    expect(visit(f"compare?base={sha(1)[:7]}&head={sha(6)[:7]}").locator("table").first).to_contain_text(
        "Driver570"
    )


def test_hostile_text_stays_text_in_every_view(month, visit):
    page = visit()
    assert HOSTILE in names(page)
    page.get_by_role("grid").get_by_role("link", name="alert").click()
    expect(settled(page).locator("h1")).to_have_text(HOSTILE)
    page.mouse.move(*middle_of(page.locator(".chart").first.get_by_text("◆")))
    expect(page.locator(".tooltip")).to_contain_text("Driver: 570 → </script><script>alert(1)")
    for view in ("incidents", "incident?id=1", "incident?id=2", f"case?name={BROKEN}", "compare", "net"):
        page.goto(f"{page.url.partition('#')[0]}#{view}")
        expect(settled(page).locator("main")).to_contain_text(HOSTILE)
        assert page.locator("main script, main img, a[href^='//']").count() == 0


@pytest.fixture
def bisected():
    repo = Repo("project")
    work = """
        level = float(open("level").read())
        report("latency", level)
        if folder := spec.get("profile"):
            os.makedirs(folder, exist_ok=True)
            times = {"step_ms": level, "device_ms": {}, "host_ms": {"aten::mm": 9, "aten::sort": level - 9}}
            json.dump(times, open(folder + "/operators.json", "w"))
    """
    light_suite(work, folder="project")
    write("tracker.yaml", "{repo: project, suites: project/suite.yaml}")
    shas = [repo.commit(f"Change {n}", {"level": "10" if n < 7 else "14"}) for n in range(12)]
    for day, number in enumerate([0, 1, 2, 11], 1):
        tracker("nightly", "--ref", shas[number], "--date", f"2026-03-0{day}")
    return shas


def test_an_incident_shows_its_trials_its_search_and_the_operators_that_grew(bisected, visit):
    page = visit("incident?id=1")
    expect(page.locator("h2")).to_contain_text(
        ["Before and after", "The search", "Operators", "What happened"]
    )
    expect(page.locator("tr", has_text="start of the range")).to_contain_text("10 ms, 10 ms, 10 ms")
    rows = page.get_by_role("region", name="The search").locator("tbody tr:not(.between)").all_inner_texts()
    tried = [int(re.search(r"Change (\d+)", row)[1]) for row in rows]
    assert tried == sorted(tried) and ["slow" in row for row in rows] == [n >= 7 for n in tried]
    assert "culprit's parent" in rows[tried.index(7) - 1] and "culprit\t" in rows[tried.index(7)]
    expect(page.locator("tr", has_text="aten::sort")).to_contain_text("1 ms5 ms+4 ms")
    page.mouse.click(*point_at(page, 3))  # with no address for the repository, a commit is its own comparison
    expect(page.locator("h1")).to_have_text(f"{bisected[2][:7]} → {bisected[11][:7]}")


def test_the_keyboard_alone_reaches_a_case(month, visit):
    page = visit()
    page.get_by_label("Only trouble").focus()
    for key in ("Tab", "ArrowDown", "End", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text(SLOW)
    assert "mark=2026-03-11" in page.url
    for key in ("Tab", "Space"):
        settled(page).keyboard.press(key)
    expect(settled(page).get_by_label("graph", exact=True)).to_be_focused()
    assert f"with={GRAPH}" in page.url


def test_every_view_fits_a_phone_in_chinese_and_in_the_dark(month, visit):
    page = visit(color_scheme="dark", **PHONE)
    page.get_by_role("button", name="中文").click()
    for view in (
        "overview",
        "incidents",
        "incident?id=1",
        f"case?name={SLOW}&with={GRAPH}",
        "compare",
        "net",
        "what",
    ):
        page.goto(f"{page.url.partition('#')[0]}#{view}")
        assert settled(page).evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
        own = re.sub(r"\w*_\w+|\w*\d\w*|tracker .*", "", page.inner_text("body").replace(HOSTILE, ""))
        assert set(re.findall(r"[A-Za-z]{2,}", own)) <= {
            "Models",
            "English",
            "ms",
            "MiB",
            "Net",
            "ddp",
            "graph",
            "dlperf",
            "box",
            "main",
        }
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 21, 27)")
    page.get_by_role("button", name="浅色").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 248, 250)")


def test_a_comments_links_open_their_views_on_a_server(month, visit):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=Path.cwd())
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}/site/"
        write("tracker.yaml", f"site_url: {base}")
        page, headings = visit(base=base), []
        for link in re.findall(rf"\]\(({base}[^)]*)\)", tracker("report").out):
            page.goto(link)
            headings.append(settled(page).inner_text("h1"))
        server.shutdown()
    assert "regression open" in headings[0] and "slower" in headings[1] and "failing" in headings[2]
    assert sorted(headings[3:]) == sorted([SLOW, GRAPH, BROKEN, HOSTILE])


def test_an_address_that_leads_nowhere_says_so(month, visit):
    page = visit()
    for view, text in {
        "incident?id=99": "no incident 99",
        "case?name=x": "no case “x”",
        "compare?base=f00": "“f00”",
    }.items():
        page.goto(f"{page.url.partition('#')[0]}#{view}")
        expect(page.locator("main")).to_contain_text(text)


def test_commits_are_compared_with_the_last_that_measured_the_same_cases(visit):
    for day, results in enumerate([{"old": 10}, {"other": 1}, {"new": 30}], 1):
        store_night(f"2026-03-0{day}", f"nightly-{day}0", results)
    write("tracker.yaml", "aliases: {old: new}")
    expect(visit("compare").locator("tbody").first).to_contain_text("newLatency10 ms30 ms+200% worse")
    page = visit("case?name=old")
    page.get_by_role("link", name="nightly-30").click()
    expect(page.locator("h1")).to_have_text("nightly-10 → nightly-30")
    expect(visit("compare?base=nightly-1").get_by_role("alert")).to_contain_text("no results for a commit")
    expect(visit().locator(".line", has_text="other").locator(".latest")).to_have_text("1 ms2026-03-02")


def test_going_back_returns_to_the_same_place(visit):
    store_night("2026-03-01", "abcdef0", {f"case_{n}": 1 for n in range(150)})
    page = visit()
    page.get_by_role("button", name="Show more").click()
    page.get_by_role("link", name="case_140").click()
    settled(page).go_back()
    expect(page.get_by_role("link", name="case_140")).to_be_in_viewport()
