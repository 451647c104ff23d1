"""Every figure on the pages is the comment's and the commands', for any history. Each comes from a seed."""

import json
import os
import random
import re
from pathlib import Path

import pytest

import browser
from helpers import store_night, tracker
from histories import incidents, minute, night, report, sha
from tracker.domain.results import Testbed
from tracker.report import markdown
from tracker.report.phrases import Phrases

pytestmark = pytest.mark.xdist_group("browser")

NIGHTS, FORK = 34, 22
TESTBEDS = {"box": 1, "rack": 3}  # with how much slower each is
CASES = ("net/stairs", "net/other", "io/read", "io/early", "io/late")


def store_history(draw):
    """`net/stairs` only ever gets slower, and the others also recover. Some nights have several commits."""
    levels = {(testbed, case): [draw.uniform(5, 90) * k] for testbed, k in TESTBEDS.items() for case in CASES}
    stairs, commits = (draw.randint(6, 9), draw.randint(14, 17), draw.randint(24, 28)), []

    def store(number, commit, own, **fields):
        for testbed in TESTBEDS:
            cases = (c for c in CASES if c != ("io/late" if number < 18 else "io/early"))
            results = {case: own[testbed, case][-1] * draw.gauss(1, 0.003) for case in cases}
            store_night(night(number), commit, results, testbed=Testbed(testbed), **fields)

    for number in range(NIGHTS):
        for part in range(draw.choice([1, 1, 1, 3])):
            for (_, case), stack in levels.items():
                if case == "net/stairs":
                    if number in stairs and part == 0:
                        stack.append(stack[-1] * draw.uniform(1.1, 1.5))
                elif number > 5 and draw.random() < 0.05:
                    if len(stack) > 1:
                        stack.pop()
                    else:
                        stack.append(stack[-1] * draw.choice([1.1, 1.4, 0.7]))
            commits.append(sha((number, part)))
            store(number, commits[-1], levels, measured_at=minute(number, part))
        if number == FORK:
            forked = {key: [stack[-1]] for key, stack in levels.items()}
        if number in (FORK, FORK + 3, FORK + 5, FORK + 6):
            if number == FORK + 3:
                forked["rack", "net/other"][0] *= 1.3
            store(
                number,
                sha(("release", number)),
                forked,
                tracked=False,
                branch="release",
                measured_at=minute(number, 9),
            )
        if number == 12:
            tracker("exclude", "--date", night(number), "--only", "io/read", "--note", "hot")
        if number == 20:
            accepted = next(
                each for each in incidents() if (each["testbed"], each["state"]) == ("rack", "open")
            )
            tracker("accept", accepted["id"], "--note", "meant")
    return commits


@pytest.fixture(scope="module")
def chromium():
    with browser.running() as running:
        yield running


def plain(text):
    return re.sub(r"[`*]", "", text).strip()


def texts(page, selector, parts):
    """For each element, the texts of some of its parts."""
    script = (
        "(all, parts) => all.map((each) => parts.map((part) => each.querySelector(part)?.textContent ?? ''))"
    )
    return page.locator(selector).evaluate_all(script, parts)


def show_all(page):
    while page.locator(".more").count():
        page.locator(".more").first.click()
    return page


def percent(text):
    return re.search(r"[+-]?[\d.]+%", text)[0]


def check_the_overview(visit, branch, day):
    comment = report("--branch", branch, "--date", day)
    page = visit(f"overview?branch={branch}&night={day}")
    mark, verdict = page.inner_text("h1").split(" ", 1)
    assert comment.startswith(f"### {mark} {day}")
    assert comment.splitlines()[0].lower().endswith(verdict.lower())
    assert {plain(note) for note in page.locator(".notes:not(.branches) li").all_inner_texts()} <= set(
        map(plain, comment.splitlines())
    )
    told = {}
    for testbed, rows in re.findall(r"\*\*Results · (\w+)\*\*\n\n.*\n.*\n((?:\|.*\n)+)", comment):
        for case, *_, last, against, _ in (row.strip("| ").split(" | ") for row in rows.splitlines()):
            told[f"{case} · {testbed}"] = last.partition(" (")[0], percent(against)
    rows = texts(page, ".line", ["a", ".latest", ".percent"])
    assert len(told) >= 6 and {name: (last, percent(text)) for name, last, text in rows if text} == told
    return comment


def check_the_incidents(visit, branch, day):
    listed = incidents("--branch", branch, "--date", day)
    page = show_all(visit(f"incidents?branch={branch}&night={day}"))
    shown = {
        int(re.search(r"#(\d+)", facts)[1]): rest
        for facts, *rest in texts(page, ".card", [".facts", ".summary", ".way"])
    }
    told = {}
    for each in listed:
        live = [change for change in each["changes"] if not change["recovered_on"]] or each["changes"]
        largest = max(live, key=lambda change: abs(change["after"] / change["before"] - 1))
        way = "worse" if each["kind"] == "regression" else "better"
        told[each["id"]] = [each["summary"], f"{markdown.change(largest['before'], largest['after'])} {way}"]
    assert shown == told
    return listed


def check_a_case(visit, branch, day, case, testbed, listed):
    page = show_all(visit(f"case?name={case}&testbed={testbed}&branch={branch}&night={day}"))
    own = {
        each["id"]: markdown.change(change["before"], change["after"])
        for each in listed
        for change in each["changes"]
        if (each["testbed"], change["case"]) == (testbed, case)
    }
    cards = texts(page, ".card:not(.stack)", [".facts", ".way"]) + texts(page, ".steps li", ["a", "b"])
    assert {int(re.search(r"#(\d+)", number)[1]): percent(size) for number, size in cards} == own

    rows = json.loads(tracker("history", case, "--branch", branch, "--format", "json").out)
    stored = [row for row in rows if row["testbed"] == testbed and row["date"] <= str(day)]
    shown = texts(page, "tbody tr", ["code", "td.number"])
    figures = [(commit, re.match(r"\S+ ms", text)[0]) for commit, text in reversed(shown) if text]
    told = [(row["commit"][:7], Phrases("en").amount(row["value"], "ms")) for row in stored]
    assert figures[-len(told) :] == told and (branch != "main" or figures == told)
    assert browser.drawn(page, ".line0 polyline")[-1] == pytest.approx(stored[-1]["value"], rel=1e-4)
    return page


def check_the_totals(visit, day, comment, listed):
    totals = re.findall(
        r"Latency of (\S+) is (\S+) in all\*\* \((.+?)\), in \d+ steps: (.+)\. \((\w+)\)", comment
    )
    for case, total, levels, steps, testbed in totals:
        page = check_a_case(visit, "main", day, case, testbed, listed)
        assert texts(page, ".stack", [".way", ".levels"]) == [[f"{total} worse", levels]]
        assert [f"{size} (incident {n[1:]})" for n, size in texts(page, ".steps li", ["a", "b"])] == re.split(
            ", | and ", steps
        )
    return len(totals)


def check_a_net_change(page, summary):
    told = re.findall(r"(?m)^\| (\w+) \((\w+)\) \| Latency \| (\d+) \| (.+) \|$", summary)
    shown = texts(page, ".net tbody tr", ["td", "td:nth-child(3)", "td:nth-child(4)"])
    assert len(told) == 4 and shown == [[f"{family} · {testbed}", *rest] for family, testbed, *rest in told]
    for kind in ("Came", "Went"):
        line = "".join(re.findall(rf"(?m)^{kind}, .*", summary))
        named = {f"{case} · {testbed}" for case, testbed in re.findall(r"(\S+) \((\w+)\)", line)}
        assert set(page.locator(f".{kind.lower()} a").all_inner_texts()) == named


def check_two_dates(visit, branch, first, last):
    summary = tracker("summary", first, last, "--branch", branch).out
    page = show_all(visit(f"net?branch={branch}&from={first}&night={last}"))
    check_a_net_change(page, summary)
    told = set(re.findall(r"(?m)^- \*\*([\w ]+)\.\*\* .*? Incident (\d+)\.", summary))
    assert told == {
        (fate, re.search(r"#(\d+)", facts)[1])
        for fate in ("Lost", "Accepted", "Won back", "Gained")
        for [facts] in texts(page, f"section[aria-label='{fate}'] .card", [".facts"])
    }
    return {fate for fate, _ in told}


def check_two_commits(visit, base, head):
    page = visit(f"compare?base={base}&head={head}")
    told = {
        (f"{row['case']} · {row['testbed']}", f"{markdown.change(row['base'], row['head'])} {row['judged']}")
        for row in json.loads(tracker("compare", base, head, "--format", "json").out)
        if row["judged"]
    }
    shown = texts(page, "main > div tbody tr", ["td", "td:nth-child(5)"])
    assert {(name, text if " " in text else f"{text} same") for name, text in shown if text} == told
    check_a_net_change(page, tracker("summary", base, head).out)


@pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_PAGE_SEEDS", 3))))
def test_the_pages_the_comment_and_the_commands_give_the_same_figures(chromium, seed):
    draw = random.Random(seed)
    commits, totals = store_history(draw), 0
    tracker("site", "site")
    with browser.visitor(chromium, Path("site")) as visit:
        for day in (night(draw.randint(13, NIGHTS - 2)), night(NIGHTS - 1)):
            comment, listed = check_the_overview(visit, "main", day), check_the_incidents(visit, "main", day)
            totals += check_the_totals(visit, day, comment, listed)
            check_a_case(visit, "main", day, draw.choice(CASES[1:3]), draw.choice(list(TESTBEDS)), listed)
        assert totals >= 1

        day = night(FORK + 6)
        assert re.search(r"net/other is (29|30|31)% slower", check_the_overview(visit, "release", day))
        check_a_case(visit, "release", day, "net/other", "rack", check_the_incidents(visit, "release", day))

        assert {"Lost", "Accepted"} <= check_two_dates(visit, "main", night(4), night(NIGHTS - 1))
        check_two_dates(visit, "main", night(draw.randint(5, 16)), night(draw.randint(17, NIGHTS - 2)))
        assert "Lost" in check_two_dates(visit, "release", night(FORK), day)

        check_two_commits(visit, *draw.sample(commits, 2))
        check_two_commits(visit, "main", "release")
