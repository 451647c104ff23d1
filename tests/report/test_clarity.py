"""What a reader is told once a history has grown long and messy."""

import json
import re
import shlex
from dataclasses import replace
from datetime import date, timedelta

import pytest

from helpers import ROOT, html, light_suite, store_night, tracker, write
from histories import imported, incidents, measured, minute, night, noisy, sha
from tracker.config import settings
from tracker.domain.findings import Culprit, Culprits, Ends, Finding, Sought
from tracker.domain.results import Case, Testbed
from tracker.history import History
from tracker.report.phrases import Phrases


def day(number):
    return date(2026, 3, 1) + timedelta(number)


def load(nights):
    """Each night is a mapping from a case, a metric and a unit to a value."""
    rows = [
        f"{day(n)},{n + 1:07x},{case},{metric},{value},{unit}"
        for n, figures in enumerate(nights)
        for (case, metric, unit), value in figures.items()
    ]
    tracker("import", write("in.csv", "\n".join(["date,commit,case,metric,value,unit", *rows])))


def report(number):
    return tracker("report", "--date", day(number)).out.partition("<!--")[0]


def first_line(number):
    return report(number).splitlines()[0]


def test_a_night_with_news_looks_different_from_one_with_only_known_problems():
    for n in range(13):
        figures = {"a": 10 if n < 8 else 20, "b": 10 if n < 10 else 15, "c": ("failed", "") if n > 10 else 5}
        store_night(day(n), f"{n + 1:07x}", figures)
    assert re.fullmatch("### 🔴 .* · new: 1 regression opened", first_line(9))
    assert re.fullmatch("### 🟠 .* · new: 1 suspected · known: 1 regression open", first_line(10))
    assert re.fullmatch(
        "### 🔴 .* · new: 1 regression opened, 1 case failing · known: 1 regression open", first_line(11)
    )
    assert re.fullmatch("### 🟠 .* · nothing new · known: 2 regressions open, 1 case failing", first_line(12))
    tracker("check", code=1)


def test_five_incidents_get_a_paragraph_and_none_is_forgotten():
    sizes = [80, 70, 60, 50, 40, 30, 20]
    load(
        {(f"net{k}", "latency", "ms"): 100 + (size if n >= 8 + 2 * k else 0) for k, size in enumerate(sizes)}
        for n in range(22)
    )
    text = report(21)
    paragraphs = re.findall(r"(?m)^🔴 \*\*Latency: (net\d) is (\d+)% slower", text)
    assert paragraphs == [("net6", "20"), ("net0", "80"), ("net1", "70"), ("net2", "60"), ("net3", "50")]
    assert "| 🔴 5 | Latency: net4 | +40% | 6 days | `/tracker accept 5 NOTE` |" in text
    assert "| 🔴 6 | Latency: net5 | +30% | 4 days | `/tracker accept 6 NOTE` |" in text


def test_a_summary_names_whole_cases_and_keeps_metrics_apart():
    def night(n):
        figures = {(f"array/to_{kind}", "ttft", "ms"): 50 for kind in ("bool", "int")}
        for k in range(4):
            figures[f"serve/llm_{k}", "speed", "tokens/s"] = 900 if n < 8 else 720
            figures[f"serve/llm_{k}", "ttft", "ms"] = 50 if n < 8 else 100 + 10 * k
        return figures

    load(map(night, range(11)))
    [incident] = json.loads(tracker("incidents", "--format", "json").out)
    assert incident["summary"] == (
        "First token: runs are 100–160% slower in 4 cases, most of all in serve/llm_3 (160%). "
        "Also speed (20% slower)."
    )
    assert "They are all the cases that match `*serve*`." in report(10)
    assert re.search(r"\| serve/llm_3 \|.*\| 🔴 \+160% First token \|", report(10))


def test_a_long_table_folds_its_steady_cases():
    load({(f"op{k}", "time", "ns"): 49e9 if k == 7 and n > 7 else 2e9 for k in range(30)} for n in range(10))
    in_view, folded = html(report(9)).split("<summary>29 steady cases</summary>")
    assert re.findall(r"<td>(op\d+)</td>", in_view) == ["op7"] and ">49 s " in in_view
    assert len(re.findall(r"<td>op\d+</td>", folded)) == 29


@pytest.mark.parametrize(
    ("value", "unit", "written"),
    [
        (49_034_483_977, "ns", "49.03 s"),
        (21_505, "ns", "21.50 us"),
        (0.0123, "s", "12.30 ms"),
        (1234.5, "ms", "1,234 ms"),
        (27_004, "MiB", "27,004 MiB"),
        (3 << 29, "B", "1.500 GiB"),
        (0.0233, "%", "0.02%"),
        (76.024, "%", "76.02%"),
    ],
)
def test_a_figure_has_a_unit_and_digits_that_suit_it(value, unit, written):
    assert Phrases("en").amount(value, unit) == written


def test_metrics_stand_in_the_suites_order():
    metrics = "{zeta: {unit: ms, better: lower}, latency: {}, alpha: {unit: ms, better: lower}}"
    body = "for name in ('alpha', 'latency', 'zeta'): report(name, 5.0)"
    assert (
        "| Case | zeta | Latency | alpha |"
        in tracker("nightly", "--suite", light_suite(body, metrics=metrics)).out
    )


def test_a_silent_testbed_is_named_until_it_is_retired_or_returns():
    for n in [*range(8), 12, *range(200, 206)]:
        store_night(day(n), f"{n + 1:07x}", {"net": 10})
        if n < 8:
            store_night(day(n), f"{n + 1:07x}", {"net": 20}, testbed=Testbed("attic"))
    assert "new: 1 testbed silent" in first_line(12)
    assert "known: 1 testbed silent" in first_line(205) and "🟡" in first_line(205)
    assert "attic has been silent" in tracker("check", "--fail-on", "missing", code=1).out
    [command] = re.findall(r"attic has sent no results since 2026-03-08\..*`tracker (.*)`", report(205))
    tracker(*shlex.split(command))
    assert "🟢" in first_line(205)
    tracker("retire", "--undo", "1")
    store_night(day(205), f"{206:07x}", {"net": 20}, testbed=Testbed("attic"))
    assert "silent" not in report(205)


def test_neither_a_weekly_testbed_nor_an_imported_past_is_silent():
    load({("net", "latency", "ms"): 10} for _ in range(5))
    for n in range(5, 25):
        store_night(day(n), f"{n + 1:07x}", {"net": 10})
        if n % 7 == 5:
            store_night(day(n), f"{n + 1:07x}", {"net": 20}, testbed=Testbed("weekly"))
    assert "🟢" in first_line(24)


@pytest.mark.parametrize(
    ("flags", "told"),
    [([], "⚪ .* too few nights to compare"), (["--testbed", "box"], "🟡 .* new: 1 suspected")],
)
def test_an_imported_past_is_a_baseline_only_for_the_testbed_that_it_names(flags, told):
    write("tracker.yaml", "{suites: wdl, testbed: box}")
    rows = [f"{day(n)},{n + 1:07x},net,10" for n in range(7)]
    done = tracker("import", write("in.csv", "\n".join(["date,commit,case,latency_ms", *rows])), *flags)
    assert ("--testbed box" in done.err) == (not flags)
    store_night(day(7), "0000008", {"net": 30})
    assert re.fullmatch(f"### {told}", first_line(7))


def test_the_command_that_reproduces_an_incident_agrees_with_it():
    tracker("import", ROOT / "model_suites/examples/oneflow-2022-06.csv")
    listed = json.loads(tracker("incidents", "--format", "json").out)
    regressions = [each for each in listed if each["kind"] == "regression" and each["state"] == "open"]
    commands = re.findall(r"Reproduce: `tracker (compare [^`]*)`", tracker("report").out)
    assert len(commands) >= len(regressions) > 0
    for command in commands:
        assert re.search(r"(?m) (worse|failed)\b", tracker(*shlex.split(command)).out), command


def test_a_step_that_is_confirmed_weeks_later_is_in_its_chart():
    write("tracker.yaml", "floors: {latency: {relative: 0.5}}")
    imported(noisy((100, 20), (110, 30)))
    assert incidents() == []
    write("tracker.yaml", "floors: {latency: {relative: 0.02}}")
    text = tracker("report").out
    assert "new: 1 regression opened" in text and sha(20)[:7] in text
    nights = re.findall(r"\d\d-\d\d", re.search(r"x-axis (.*)", text)[1])
    assert nights == [f"{night(n):%m-%d}" for n in range(13, 27)]


def commits(number, *values):
    for n, value in enumerate(values):
        store_night(night(number), sha((number, n)), {"net": value}, measured_at=minute(number, n))


def test_the_chart_of_a_night_with_many_commits_holds_its_step():
    measured([100] * 4)
    commits(4, *[100] * 15, *[130] * 15)
    text = tracker("report").out
    assert re.search(r"line \[(.*)\]", text)[1] == ", ".join(["100"] * 7 + ["130"] * 7)
    assert len(set(re.findall(r'"(.+?)"', re.search(r"x-axis (.*)", text)[1]))) == 14


def test_a_case_that_is_both_improved_and_worse_than_usual_on_one_night_says_which_came_last():
    measured([100] * 8)
    commits(8, 150, 100, 60, 60, 60, 60, 60, 60)
    text = tracker("report").out
    assert "Improved. Latency: net is 40% faster" in text and "but no longer at the last: net." in text


def test_a_gain_is_no_news_on_a_night_on_which_its_case_is_worse_again():
    measured([100] * 8 + [60] * 6)
    [gain] = incidents()
    found = Culprits((Culprit(sha(8), sha(7), "Fuse", 100, 60),))
    for number, value, is_told in ((14, 60, True), (15, 150, False)):
        measured([value], number)
        with History.open(settings.load()) as history:
            history.catch_up()
            finding = Finding(Ends(sha(7), sha(8)), Sought("net", "latency", True), search=found)
            history.file_finding(gain["id"], night(number), replace(finding, settled_on=night(number)))
        assert ("Improved" in tracker("report").out) == is_told


def test_the_newest_of_tied_commits_is_the_worst_in_the_history_as_in_the_comment():
    measured([100] * 8)
    for commit, value in (("aaaaaaa", 150), ("bbbbbbb", 100)):
        store_night(night(8), commit, {"net": value})
    assert re.search(r"\| . \+50% \|", tracker("report").out)
    assert "baseline: latency +50% (worse)" in tracker("history", "net").out


def test_a_late_confirmation_gives_both_of_its_dates():
    imported(noisy((100, 20), (103, 6), noise=0.005))
    [incident] = incidents()
    opened = next(each["night"] for each in incident["events"] if each["event"] == "opened")
    assert incident["opened_on"] < opened
    assert (
        f"Confirmed tonight, and first seen on {incident['opened_on']}."
        in tracker("report", "--date", opened).out
    )


def test_good_news_names_its_testbed_where_there_are_several():
    for n in range(14):
        store_night(night(n), sha(n), {"a": 10 if n < 10 else 5})
        store_night(night(n), sha(n), {"a": 20 if 5 <= n < 10 else 10}, testbed=Testbed("rack"))
    told = "".join(tracker("report", "--date", night(n)).out for n in range(10, 14))
    assert re.search(r"Improved\..* \(box\)\n", told) and re.search(r"Recovered: .* \(rack\)\n", told)


def test_the_history_tells_a_cases_definitions_apart():
    for n in range(4):
        store_night(night(n), sha(n), {Case("net", "1111111a" if n < 2 else "2222222b"): 10})
    assert re.findall(r"(?m)^net on .*", tracker("history", "net").out) == [
        f"net on box, definition 1111111, {night(0)} to {night(1)}",
        f"net on box, definition 2222222, {night(2)} to {night(3)}",
    ]
