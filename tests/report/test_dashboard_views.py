"""Choosing a night, finding the worst, and reading the evidence, in a browser. The tests share one site."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

import browser
from browser import PHONE, drawn, middle_of, points, settled
from helpers import store_night, tracker
from histories import incidents, night, noisy, sha
from tracker.config.settings import load
from tracker.domain import reasons
from tracker.domain.findings import (
    Confirmation,
    Culprit,
    Culprits,
    Ends,
    Finding,
    PackageSearch,
    Profiles,
    SearchTrial,
    Sought,
    TriedCommit,
    Variant,
)
from tracker.domain.packages import PackageChange
from tracker.domain.results import BuildFailure, Testbed
from tracker.domain.work import CountChange, Explanation, Site
from tracker.history import History

pytestmark = pytest.mark.xdist_group("browser")

LAST, BROKEN, BRANCH = 21, 20, "feedbee"
TWINS = {1: "abcd1" + "0" * 35, 2: "abcd2" + "0" * 35}
# The commits between nights 11 and 12 that the search tried, by their place in the range, with their times.
TRIED = {0: 100, 16: 138, 8: 138, 4: 100, 6: 138, 5: 100}


def commit(number):
    return TWINS.get(number) or sha(number)


def between(place):
    return {0: commit(11), 16: commit(12)}.get(place) or sha(f"between {place}")


def store_history():
    """`train` is 38% slower from night 12, and `load` takes a fifth more memory from night 16.

    `spike` jumps on night 8 alone, `dropped` ends with night 13, and `tiny` loses its memory after night 13.
    Night 20 does not build, and `crash` fails on night 21.
    """
    times = noisy((100, 12), (138, 10))
    for n in range(LAST + 1):
        if n == BROKEN:
            failure = BuildFailure(reasons.read("no <b>compiler</b>"), "")
            store_night(night(n), commit(n), {}, build_failure=failure)
            continue
        results = {
            "train": {"latency": times[n], "memory": 900},
            "load": {"latency": 49_034.483977, "memory": 1000 if n < 16 else 1200},
            "spike": 30 if n == 8 else 20,
            "tiny": {"latency": 0.004} | ({"memory": 5} if n <= 13 else {}),
            "crash": 5 if n < LAST else ("failed", "bad <i>index</i>"),
        } | ({"dropped": 7} if n <= 13 else {})
        store_night(night(n), commit(n), results)
        if n == 8:
            file_finding("spike", n, Finding(confirmation=Confirmation("gone"), is_final=True))
        if n == 12:
            file_finding("train", n, search())
    store_night(night(LAST), commit(12), {"train": 50}, testbed=Testbed("box", "1× faster GPU"))
    store_night(night(LAST), BRANCH, {"train": 160, "spike": 20.1}, tracked=False, branch="try")


def search():
    trials = [
        SearchTrial("train", Variant(between(place)), "search", value, "", "latency", "ms")
        for place, value in TRIED.items()
    ]
    moved = PackageChange("cudnn", "9.1", "9.4")
    culprit = Culprit(between(6), between(5), "Change <b>6</b>", 100, 138)
    why = Explanation("host_waits", Site("net.py", 12, "step", "loss.item()"), count=3)
    return Finding(
        Ends(commit(11), commit(12)),
        Sought("train", "latency"),
        Confirmation("code"),
        Culprits((culprit,), (CountChange("train", "host_waits", 1, 4),)),
        is_final=True,
        trials=tuple(trials),
        commits=tuple(TriedCommit(between(n), n, f"Change <b>{n}</b>") for n in sorted(TRIED)),
        profiles=Profiles((), (why,)),
        packages=PackageSearch((moved,), (), (replace(moved, before="9.2", after="9.3"),)),
    )


def number_of(case):
    return next(each["id"] for each in incidents() if each["changes"][0]["case"] == case)


def file_finding(case, number, finding):
    with History.open(load()) as history:
        history.file_finding(number_of(case), night(number), finding)


@pytest.fixture(scope="module")
def chromium():
    with browser.running() as running:
        yield running


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("views")


@pytest.fixture
def visit(chromium, folder, monkeypatch):
    """Opens a view. Views that are opened with the same options share a page."""
    monkeypatch.chdir(folder)
    monkeypatch.setenv("TRACKER_DB", "tracker.db")
    if not Path("site").exists():
        store_history()
        tracker("site", "site")
    with browser.visitor(chromium, folder / "site") as opened:
        yield opened


def names(page):
    return page.locator(".line [role=rowheader]").all_inner_texts()


def row(page, name):
    return page.locator(".line", has=page.get_by_role("link", name=name, exact=True))


def summaries(page):
    return page.locator(".card .summary").all_inner_texts()


def test_a_night_is_chosen_by_its_header_or_its_date_and_shows_nothing_later(visit):
    page = visit("overview?trouble=1")
    assert {"train", "load", "crash"} <= set(names(page))
    page.get_by_role("button", name=f"Show {night(13)} as").click()
    verdict = tracker("report", "--date", night(13)).out.splitlines()[0].split(" · ", 2)[2]
    expect(settled(page).locator("h1")).to_contain_text(verdict, ignore_case=True)
    assert names(page) == ["train"] and summaries(page) == ["Latency: train is 38% slower."]
    assert row(page, "train").locator(".cell").count() == 14

    page.get_by_label("Night", exact=True).fill(str(night(11)))
    expect(page.locator("h1")).to_contain_text("nothing got worse")
    assert names(page) == summaries(page) == []
    page.get_by_role("button", name="Clear filters").click()
    expect(row(page, "load").locator(".latest")).to_have_text("49.03 s")
    row(page, "train").get_by_role("link").click()
    expect(page.locator("tbody tr").first).to_contain_text(str(night(11)))
    assert points(settled(page)).count() == 12
    assert summaries(page) == []
    page.get_by_role("button", name="Latest", exact=True).click()
    expect(page.locator(".card")).to_have_count(1)


def test_a_typed_date_counts_once_it_is_finished(visit):
    page = visit("incidents")
    page.get_by_label("Night", exact=True).focus()
    page.keyboard.type("01132025")
    assert f"night={night(LAST)}" in page.url
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("2 incidents")


def test_a_bad_address_says_what_is_wrong(visit):
    for view, text in {
        "overview?night=2025-02-30": "“2025-02-30” is not a date",
        "overview?night=2024-01-01": "before the dashboard's first night",
        "overview?night=2030-01-01": "no results for 2030-01-01 yet",
        "overview?metric=speed": "metric=speed, which is not one of: latency, memory",
        "overview?by.colour=red": "“by.colour”",
        "incidents?state=shut": "state=shut",
        "overview?lang=fr": "lang=fr",
        "case?name=train&testbed=mine": "no results on the testbed “mine”",
        f"incident?id={number_of('train')}&night={night(3)}": f"first seen on {night(12)}",
        "compare?base=abcd": "Several commits begin with “abcd”",
    }.items():
        expect(visit(view).locator("main")).to_contain_text(text)


def test_the_grid_sorts_by_its_percentage_and_trouble_follows_the_metric(visit):
    page = visit(f"overview?night={night(19)}")
    page.get_by_role("button", name="vs baseline").click()
    assert names(settled(page))[:2] == ["train", "load"] and names(page)[-1] == "dropped"
    expect(row(page, "train").locator(".percent")).to_have_text("▲ +37%")
    expect(row(page, "load")).to_contain_text("1,200 MiBMemory▲ +20%")
    expect(row(page, "dropped").locator(".latest")).to_contain_text(str(night(13)))
    page.get_by_label("Only trouble").check()
    for metric, troubled in {"memory": ["load"], "latency": ["train"]}.items():
        settled(page).get_by_label("Metric", exact=True).select_option(metric)
        assert names(settled(page)) == troubled


def test_incidents_are_searched_and_sorted_and_each_has_a_chart(visit):
    page = visit("incidents?sort=size")
    assert [
        next(n for n in ("train", "load", "crash", "spike") if n in text) for text in summaries(page)
    ] == [
        "train",
        "load",
        "crash",
        "spike",
    ]
    expect(page.locator(".card .spark svg")).to_have_count(4)
    expect(page.locator(".change").first).to_contain_text("+38% worse")
    page.get_by_label("Sort by").select_option("newest")
    assert "crash" in summaries(settled(page))[0]
    page.get_by_label("Case, metric, commit").fill(between(6)[:7].upper())
    assert summaries(page) == ["Latency: train is 38% slower."]
    page.get_by_role("button", name="Clear filters").click()
    expect(page.get_by_role("status")).to_have_text("4 incidents")


def test_on_a_phone_a_filtered_link_opens_at_the_figures_and_a_tap_stays_on_the_page(visit):
    page = visit(f"overview?q=train&night={night(19)}", **PHONE)
    expect(row(page, "train").locator(".percent")).to_be_in_viewport()
    expect(row(page, "train").locator(".latest")).to_contain_text("ms")
    row(page, "train").get_by_role("link").tap()
    address = settled(page).url
    page.touchscreen.tap(*middle_of(points(page).nth(14)))
    expect(page.locator(".tapped").first).to_contain_text(f"{commit(14)[:7]} · {night(14)}")
    assert settled(page).url == address
    page.get_by_role("link", name="Open", exact=True).tap()
    expect(page.locator("h1")).to_have_text(f"{commit(13)[:7]}main → {commit(14)[:7]}main")
    visit(f"incident?id={number_of('train')}", **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]


def test_zooming_rescales_the_y_axis_and_the_baseline_is_given(visit):
    page = visit(f"case?name=train&night={night(19)}")
    expect(page.locator(".baseline").first).to_contain_text("Baseline: 99.89 ms")
    ticks = page.locator(".chart").first.locator(".value")
    whole, (start, _), (end, _) = (
        ticks.all_text_contents(),
        *map(middle_of, (points(page).nth(n) for n in (1, 8))),
    )
    top = page.locator(".chart").first.bounding_box()["y"] + 30
    page.mouse.move(start, top)
    page.mouse.down()
    page.mouse.move(end, top, steps=3)
    page.mouse.up()
    assert drawn(page, ".line0 polyline") == pytest.approx(noisy((100, 9))[1:], rel=1e-4)
    assert max(map(float, ticks.all_text_contents())) < 110 < max(map(float, whole))
    page.mouse.dblclick(start, top)
    expect(ticks).to_have_text(whole)


def test_a_comparison_shows_what_vanished_failed_or_was_refuted(visit):
    page = visit(f"compare?base={commit(8)[:5].upper()}&head={commit(LAST)[:7].upper()}")
    expect(page.get_by_role("status")).to_contain_text("1 newly failing · 2 worse · 2 vanished · 1 better")
    expect(page.locator("tr", has_text="crash")).to_contain_text("bad <i>index</i>")
    expect(page.locator("tr", has_text="Vanished")).to_contain_text(
        ["droppedok", "tinyMemory5 MiB"], use_inner_text=False
    )
    expect(page.locator("tr", has_text="spike").first).to_contain_text(
        f"at {commit(8)[:7]} was a false alarm"
    )
    page.get_by_label("SHA of the head").fill(commit(BROKEN)[:6])
    page.keyboard.press("Enter")
    expect(page.locator(".notice")).to_contain_text("did not build · no <b>compiler</b>")


def test_a_comparison_agrees_with_the_command_even_on_a_commit_that_other_hardware_measured_too(visit):
    pairs = [(11, 12), (12, 11), (7, 8), (3, 19), (15, 16)]
    for base, head in [*((commit(a), commit(b)) for a, b in pairs), (commit(19), BRANCH)]:
        rows = json.loads(tracker("compare", base, head, "--format", "json").out)
        told = {(each["case"], each["metric"], each["judged"]) for each in rows if each["judged"]}
        assert browser.compared(visit(f"compare?base={base}&head={head}")) == told
    page = visit(f"compare?base={commit(11)}&head={commit(12)}")
    expect(page.locator("tbody tr").first).to_contain_text("+38% worse")


def test_an_incident_shows_its_search_in_order_with_its_events_packages_counts_and_explanation(visit):
    page = visit(f"incident?id={number_of('train')}")
    expect(page.get_by_role("region", name="The search").locator("tbody tr")).to_contain_text(
        [
            "Change <b>0</b>start of the rangefast",
            "3 commits that were not tried",
            "Change <b>4</b>fast",
            "Change <b>5</b>culprit's parentfast",
            "Change <b>6</b>culprit▲ slow138 ms+38%+38%",
            "1 commit that was not tried",
            "Change <b>8</b>▲ slow",
            "7 commits that were not tried",
            "Change <b>16</b>end of the range▲ slow",
        ]
    )
    assert "first bad" not in page.inner_text("main").lower()
    expect(page.locator(".explanations")).to_contain_text(
        "3 new host waits a step, from net.py:12 in steploss.item()"
    )
    expect(page.locator("tr", has_text="host waits")).to_contain_text("14+3")
    expect(page.locator("tr", has_text="cudnn")).to_contain_text("9.19.4the cause 9.2 → 9.3")
    expect(page.locator("tr", has_text="Opened")).to_contain_text([str(night(12))])


def test_the_language_follows_the_browser_unless_the_address_names_one(visit):
    expect(visit("incidents", locale="zh-CN").locator("h1")).to_have_text("事件")
    expect(visit("incidents?lang=en", locale="zh-CN").locator("h1")).to_have_text("Incidents")
