"""Branches, tags, two testbeds and the month as a whole, in a browser. The tests share one site.

It is served under a path of its own, as on GitHub Pages.
"""

import contextlib
import functools
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

import browser
from browser import PHONE, drawn, settled
from helpers import Repo, store_night, tracker, write
from histories import incidents, night, report
from tracker.config.settings import load
from tracker.domain.findings import (
    Confirmation,
    Culprit,
    Culprits,
    Ends,
    Finding,
    Hunk,
    Narrowed,
    Patch,
    Profiles,
    SearchTrial,
    Sought,
    Variant,
)
from tracker.domain.results import Testbed
from tracker.domain.work import Explanation, Site
from tracker.history import History

pytestmark = pytest.mark.xdist_group("browser")

LAST, FORK = 29, 26
RACK = Testbed("rack", "8× GPU")
UNDO = "--- a/net.py\n+++ b/net.py\n@@ -3 +3 @@\n-x = x.cpu() # <b>\n+x = x\n"


def results_of_box(n):
    return {
        "net/stairs": 100 * 1.1 ** sum(n >= step for step in (6, 12, 18)),
        "net/twice": 100 if n < 20 else 170,
        "net/eased": 100 if n < 9 else 124 if n < 22 else 110,
        "io/large": 10 if n < 15 else 22,
        "io/small": 10 if n < 15 else 10.3,
        "io/steady": 10,
    } | {
        name: value
        for name, value, is_there in (
            ("io/dropped", 10 if n < 4 else 13, n < 12),
            ("io/patchy", 10, n not in (24, LAST)),
        )
        if is_there
    }


def store_history(site_url):
    """The first of the last night's two commits is slow in `io/steady`. The branch is slow in it too."""
    repo = Repo("project")
    shas = [repo.commit(f"Change {n}") for n in range(LAST + 3)]
    repo.git("tag", "v1.0", shas[3])
    repo.git("tag", "-a", "-m", "Not measured", "v2.0", shas[-1])
    repo.git("tag", "no-commit", "HEAD^{tree}")
    repo.git("switch", "-qc", "release-1.0", shas[FORK])
    backport = repo.commit("A slow backport")
    for n in range(LAST + 1):
        store_night(night(n), shas[n], results_of_box(n) | ({"io/steady": 13} if n == LAST else {}))
        accuracy = {"top1": 76 if n < LAST else 38}
        store_night(night(n), shas[n], {"net/stairs": 50 if n < 25 else 60, "fit": accuracy}, testbed=RACK)
        if n == 20:
            with History.open(load()) as history:
                history.file_finding(number_of("net/twice"), night(n), two_culprits(shas[19], shas[20]))
    store_night(night(LAST), shas[LAST + 1], results_of_box(LAST))
    store_night(night(LAST), backport, {"io/steady": 18}, tracked=False, branch="release-1.0")
    write("tracker.yaml", f"{{repo: project, site_url: '{site_url}'}}")
    with History.open(load()) as history:
        [slower] = history.on("release-1.0").incidents()
        confirmed = Finding(sought=Sought("io/steady", "latency"), confirmation=Confirmation("persists"))
        history.file_finding(slower.id, night(LAST), confirmed)
    tracker("exclude", "--date", night(10), "--only", "io/steady", "--note", "A <fan> failed", "--by", "bob")
    tracker("accept", number_of("net/stairs", "rack"), "--note", "Worth it", "--by", "ada")
    write("shas", " ".join([*shas, backport]))


def two_culprits(good, bad):
    levels = {good: 100, "a" * 40: 130, bad: 170}
    culprits = Culprit("a" * 40, good, "First", 100, 130), Culprit(bad, "a" * 40, "Second", 130, 170)
    hunk = Hunk("net.py", 3, 1, "-x = x\n+x = x.cpu() # <b>")
    on_gpu = (
        Explanation("copies_to_host", Site("net.py", 3, "forward", "x = x.cpu()"), size=8 << 20),
        Explanation("attention", old="flash", new="math", module="blocks.*.attn"),
    )
    return Finding(
        Ends(good, bad),
        Sought("net/twice", "latency"),
        Confirmation("code"),
        Culprits(culprits),
        is_final=True,
        trials=tuple(
            SearchTrial("net/twice", Variant(sha), "search", level, "", "latency", "ms")
            for sha, level in levels.items()
        ),
        profiles=Profiles((), on_gpu),
        narrowed=Narrowed("a" * 40, hunks=(hunk,), share=1, patch=Patch(bad, "wins_back", UNDO, 170, 140)),
    )


def number_of(case, testbed="box"):
    own = (each for each in incidents() if each["testbed"] == testbed)
    return next(each["id"] for each in own if any(change["case"] == case for change in each["changes"]))


def commit(number):
    return Path("shas").read_text().split()[number]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The browser, the folder and the address of the site."""
    folder = tmp_path_factory.mktemp("story")
    handler = functools.partial(Quiet, directory=folder)
    with browser.running() as chromium, ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield chromium, folder, f"http://127.0.0.1:{server.server_port}/team/models/"
        server.shutdown()


@pytest.fixture
def visit(served, monkeypatch):
    chromium, folder, base = served
    monkeypatch.chdir(folder)
    monkeypatch.setenv("TRACKER_DB", "tracker.db")
    if not Path("team").exists():
        store_history(base)
        tracker("site", "team/models")
    with contextlib.ExitStack() as stack:
        pages = {}

        def opened(view, **options):
            if repr(options) not in pages:
                pages[repr(options)] = stack.enter_context(browser.watched(chromium, base, **options))
            pages[repr(options)].goto(view if view.startswith(base) else f"{base}#{view}")
            return settled(pages[repr(options)])

        yield opened


def names(page):
    return page.locator(".line [role=rowheader]").all_inner_texts()


def card(page, number):
    return page.locator(".card", has=page.get_by_text(f"#{number}", exact=True))


def test_a_branchs_comment_leads_to_its_own_red_page_and_the_main_one_points_to_it(visit):
    overview, incident, case = re.findall(r"\]\((http://127[^)]*)\)", report("--branch", "release-1.0"))
    expect(visit(overview).locator("h1")).to_contain_text("🔴 New: 1 regression opened")
    expect(visit(incident).locator("h1")).to_have_text("Latency: io/steady is 80% slower.")
    page = visit(case)
    assert drawn(page, ".line0 polyline") == pytest.approx([10] * FORK + [18], rel=1e-4)
    assert drawn(page, ".line1 polyline") == pytest.approx([10, 10, 10, 13, 10], rel=1e-4)
    expect(page.locator(".legend li")).to_contain_text(["release-1.0", "main"])
    page.get_by_label("main", exact=True).uncheck()
    assert drawn(settled(page), ".line1 polyline") == []

    page = visit("overview")
    expect(page.locator(".branches")).to_contain_text("🔴 Branch release-1.0")
    page.get_by_label("Branch", exact=True).select_option("release-1.0")
    assert names(settled(page)) == ["io/steady · box"]
    expect(visit("overview?branch=release-2").locator("main")).to_contain_text("no branch “release-2”")


def test_branches_and_tags_are_chosen_overlaid_and_compared_by_name(visit):
    page = visit("case?name=io/steady")
    page.get_by_label("release-1.0", exact=True).check()
    assert drawn(settled(page), ".line1 polyline") == pytest.approx([10, 18], rel=1e-4)
    assert drawn(visit("case?name=io/large&with=tag:v1.0"), ".level") == pytest.approx([10], rel=1e-4)
    visit("overview").get_by_label("Branch", exact=True).select_option("v1.0")
    expect(page.get_by_label("Night", exact=True)).to_have_value(str(night(3)))

    visit("compare?base=main&head=release-1.0")
    expect(page.locator("h1")).to_have_text(f"{commit(LAST + 1)[:7]}main → {commit(-1)[:7]}release-1.0")
    expect(page.locator("tbody tr").first).to_contain_text("10 ms18 ms+80% worse")
    visit("compare?base=v1.0&head=v2.0")
    expect(page.get_by_role("alert")).to_contain_text(
        f"{commit(LAST + 1)[:7]} stands in for it, the commit before"
    )
    told = re.search(r"\| net \(box\) \| Latency \| 3 \| (.+) \|", tracker("summary", "v1.0", "v2.0").out)[1]
    expect(page.locator(".net tr", has_text="net · box")).to_contain_text(told)


def test_the_month_has_its_net_change_its_trend_and_what_became_of_its_incidents(visit):
    page = visit("overview")
    expect(page.locator(".brief")).to_contain_text("net · box (Latency) +36% worse")  # 1.331 × 1.7 × 1.1
    expect(page.locator(".brief")).to_contain_text("1 case is not counted")
    page.get_by_role("link", name=f"Net change since {night(0)}").click()
    row = settled(page).locator(".net tr", has_text="net · box")
    trend = [float(point.split(",")[1]) for point in row.locator("polyline").get_attribute("points").split()]
    assert len(trend) == LAST + 1 and trend.index(min(trend)) == 20 and trend[0] == max(trend)
    expect(page.locator(".went")).to_contain_text("io/dropped")
    expect(page.get_by_role("region", name="Accepted")).to_contain_text("Worth it")
    page.get_by_label("From", exact=True).fill(str(night(21)))
    expect(row).to_contain_text("-3.9% better")


def test_a_cases_cards_give_its_own_change_and_its_steps_come_to_one_total(visit):
    page = visit("case?name=io/small")
    expect(card(page, number_of("io/large"))).to_contain_text("+3.0% worse")
    assert "120%" not in page.inner_text("main")
    for view in ("case?name=net/stairs&testbed=box", "overview"):
        page = visit(view)
        while page.locator("section .more").count():
            page.locator("section .more").first.click()
        expect(page.locator(".card", has_text="net/stairs")).to_contain_text(["net/stairs is +33% in all"])
        expect(page.locator(".steps li")).to_contain_text([f"+10% {night(n)}" for n in (6, 12, 18)])
    assert "**Latency of net/stairs is +33% in all** (100 ms → 133.1 ms), in 3 steps: +10%" in report()


def test_two_figures_for_one_change_each_have_a_label(visit):
    page = visit(f"incident?id={number_of('net/twice')}")
    search = page.get_by_role("region", name="The search")
    expect(search.locator("th")).to_contain_text(["On its parent", "Since the start"])
    expect(search.locator("tr", has_text="Second")).to_contain_text("170 ms+31%+70%")
    expect(page.locator("h1 + p")).to_contain_text("+31% on its parent")

    page = visit(f"incident?id={number_of('net/eased')}")
    expect(page.locator("table").first).to_contain_text("After it shrank")
    expect(page.locator("tr", has_text="net/eased")).to_contain_text("110 ms+10% worse+24% at its largest")
    assert drawn(page, ".line0 polyline")[-1] == pytest.approx(110, rel=1e-4)


def test_latest_is_the_nights_last_commit_and_a_case_that_is_no_longer_measured_is_not_dismissed(visit):
    row = visit("overview").locator(".line", has_text="io/steady")
    expect(row.locator(".latest")).to_contain_text("10 ms")
    assert (row.locator(".cell").last.inner_text(), row.locator(".percent").inner_text()) == ("▲", "0.0%")
    assert "0.0% (+30% at an earlier commit)" in report()

    page = visit("incidents?state=unmeasured")
    expect(page.locator(".card")).to_contain_text(["Regression · no longer measured"])
    assert re.search(r"no longer measured +box +Latency: io/dropped", tracker("incidents").out)


def test_a_late_confirmation_gives_both_of_its_dates(visit):
    number = number_of("io/dropped")
    [events] = (each["events"] for each in incidents() if each["id"] == number)
    first, opened = (
        next(each["night"] for each in events if each["event"] == kind) for kind in ("suspected", "opened")
    )
    page = visit(f"overview?night={opened}")
    expect(page.locator("h2.minor").first).to_have_text("New on this night")
    expect(card(page, number)).to_contain_text(f"confirmed on {opened}, first seen on {first}")


def test_a_testbed_narrows_every_view(visit):
    page = visit("overview")
    expect(page.locator(".notes:not(.branches)")).to_contain_text(
        "io/patchy usually runs, and is missing. (box)"
    )
    page.get_by_label("Testbed", exact=True).select_option("rack")
    for view in ("Overview", "Incidents", "Net change", "Compare"):
        page.get_by_role("navigation").get_by_role("link", name=view).click()
        if view == "Compare":
            settled(page).get_by_label("Head", exact=True).select_option(commit(LAST))
            settled(page).get_by_label("Base", exact=True).select_option("v1.0")
        shown = " ".join(
            settled(page).locator(".card, .line, .notes, .brief, tbody, .went").all_inner_texts()
        )
        assert "rack" in shown and "box" not in shown and "io/patchy" not in shown, view


def test_who_decided_is_shown_and_a_result_that_is_absent_says_why(visit):
    accepted = number_of("net/stairs", "rack")
    expect(visit(f"incident?id={accepted}").locator(".facts")).to_contain_text("rack by ada")
    assert re.search(r"accepted +rack .* Note: Worth it \(ada, ", tracker("incidents").out)
    remark = re.compile(r"Excluded \(number 1\).*A <fan> failed \(bob, ")
    expect(visit("case?name=io/steady").locator("tr", has_text=str(night(10)))).to_contain_text(remark)
    expect(visit("overview").locator(".line", has_text="io/steady").locator(".excluded")).to_have_count(1)

    for head, case, text in ((10, "io/steady", remark), (24, "io/patchy", "not measured")):
        page = visit(f"compare?base={commit(9)}&head={commit(head)}")
        page.get_by_text("measured at only one of the two").click()
        expect(page.locator("details tr", has_text=case)).to_contain_text(text)
    expect(page.locator("tr", has_text="Vanished")).to_contain_text(["io/dropped"])


def test_the_worst_comes_first_and_trouble_includes_what_is_missing(visit):
    page = visit("overview?trouble=1")
    expect(page.locator(".card").first).to_contain_text("Top-1 of fit is 38 points lower")
    assert "io/patchy · box" in names(page)
    assert [text[:22] for text in visit("incidents").locator(".summary").all_inner_texts()[:3]] == [
        "Latency: runs are 3.0–",
        "Latency: net/twice is ",
        "Top-1 of fit is 38 poi",
    ]


def test_an_address_keeps_its_date_and_a_mistyped_commit_keeps_the_form(visit):
    for view in ("overview", "incidents", "net", "case?name=fit", "incident?id=1"):
        assert f"night={night(LAST)}" in visit(view).url
    page = visit(f"compare?base={commit(3)}")
    page.get_by_label("SHA of the head").fill("f00d")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("“f00d”")
    expect(page.get_by_label("Base", exact=True)).to_have_value(commit(3))
    page.get_by_label("SHA of the head").fill(commit(7)[:8])
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text(commit(7)[:7])


def test_an_incident_shows_its_lines_its_patch_and_what_changed_on_the_gpu(visit):
    number = number_of("net/twice")
    page = visit(f"incident?id={number}", **PHONE)
    lines, patch = page.locator(".diff").all_inner_texts()
    assert lines == "@@ net.py:3 @@\n-x = x\n+x = x.cpu() # <b>"
    assert patch.strip() == tracker("patch", number).out.strip()
    expect(page.locator("main")).to_contain_text(f"tracker patch {number} | git apply")
    expect(page.locator(".explanations li")).to_contain_text(
        [
            "8 MiB more is copied from the device to the host in each step, from net.py:3 in forward",
            "attention left the flash kernel for math, in blocks.*.attn",
        ]
    )
    for view in (f"incident?id={number}", "overview", "net", "compare?base=v1.0&head=release-1.0"):
        width = visit(view, **PHONE).evaluate("document.documentElement.scrollWidth")
        assert width <= PHONE["viewport"]["width"], view
