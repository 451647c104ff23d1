"""The comment, the gate and the dashboard say the same of every night."""

import json
import re
from pathlib import Path

import pytest

from helpers import SHARED, needs_shared, store_night, tracker, write
from histories import dashboard_file, incidents, night, sha
from tracker.config.settings import load
from tracker.domain import reasons
from tracker.domain.metrics import BUILT_IN
from tracker.domain.results import BuildFailure, Case, Point, Result, Revision, Run, Status, Testbed
from tracker.history import History
from tracker.jobs import demo
from tracker.report.comment import headline
from tracker.report.dashboard import words
from tracker.report.phrases import Phrases
from tracker.store.database import Database
from tracker.store.recording import Recording


def check_a_night_against_the_commands(number, date):
    shown = dashboard_file(f"night-{number}")
    mark, verdict = shown["words"]["en"]["verdict"]
    first_line = tracker("report", "--date", date).out.splitlines()[0]
    assert first_line.startswith(f"### {mark} {date}") and verdict in first_line

    states = {}
    for incident, since in shown["incidents"]:
        listed = (
            dashboard_file("index")["incidents"] if since is None else dashboard_file(f"incidents-{since}")
        )
        [own] = (each for each in listed if each["id"] == incident)
        if own["kind"] == "regression" and own["state"] in ("open", "suspected"):
            states[incident] = own["state"]
    marked = {
        (case["name"], metric["name"])
        for case in dashboard_file("index")["cases"]
        for metric in case["metrics"]
        if metric["marks"][number : number + 1] in ("1", "2", "3")
    }
    gate = tracker(
        "check",
        "--date",
        date,
        "--fail-on=regression",
        "--fail-on=suspected",
        code=int(bool(states or marked)),
    )
    said = gate.out + gate.err
    assert {int(n): state for n, state in re.findall(r"incident (\d+) is (\w+)", said)} == states
    assert {(case, metric) for metric, case in re.findall(r"(\S+) of (.+) is worse than", said)} <= marked
    assert "open" not in states.values() or mark in "🔴🟠"


def check_every_night_against_its_report():
    """It also compares what the commands' first lines leave out: the notes, the marks and the baselines."""
    index, say = dashboard_file("index"), Phrases("en")
    tracks = [(case, metric) for case in index["cases"] for metric in case["metrics"]]
    with History.open(load()) as history:
        for number, date in enumerate(history.nights()):
            report, shown = history.night(date), dashboard_file(f"night-{number}")
            assert shown["words"]["en"]["verdict"] == list(headline.judgement(report, say)), date
            notes = [words.html(note.text) for note in headline.notes(report, say)]
            assert [note["html"] for note in shown["words"]["en"]["notes"]] == notes, date
            trends = {
                (key.testbed.name, key.case.name, key.metric.name): t.difference
                for key, t in report.trends.items()
            }
            worse = {(key.testbed.name, key.case.name, key.metric.name) for key in report.worse}
            for n, (case, metric) in enumerate(tracks):
                name = case["testbed"], case["name"], metric["name"]
                assert (metric["marks"][number] in "123") == (name in worse), (date, name)
                if trend := trends.get(name):
                    figures = shown["values"][n], shown["baselines"][n]
                    assert figures == pytest.approx((trend.after, trend.before)), (date, name)
                    assert (shown["verdicts"][n] in "123") == (trend.verdict == "worse"), (date, name)


def test_they_agree_on_every_night_of_a_real_month():
    tracker("import", demo.FIGURES)
    tracker("site", "site")
    nights = dashboard_file("index")["nights"]
    assert len(nights) > 20 and any(each["state"] == "open" for each in incidents())
    for number, date in enumerate(nights):
        check_a_night_against_the_commands(number, date)
    check_every_night_against_its_report()


def test_they_agree_on_failures_gaps_decisions_and_a_silent_testbed():
    write("tracker.yaml", "aliases: {old: new}")
    for n in (*range(9), *range(11, 18)):
        results = {
            "old" if n < 4 else "new": 10 if n < 6 else 14,
            Case("net", "first" if n < 7 else "second"): 5,
            "flaky": ("failed", "no") if n in (5, 12, 13, 14) else 3,
        } | ({"rare": 1} if n < 12 else {})
        failure = BuildFailure(reasons.read("no compiler"), "") if n == 15 else None
        store_night(night(n), sha(n), {} if failure else results, build_failure=failure)
        if n < 8:
            store_night(night(n), sha(n), {"far": 2}, testbed=Testbed("other", "1× GPU"))
        if n == 11:
            tracker("exclude", "--date", night(n), "--only", "rare", "--note", "too hot")
        if n == 13:
            tracker("retire", "far", "--note", "sold")
            for each in incidents():
                if each["state"] == "open":
                    tracker("accept", each["id"], "--note", "known")
    tracker("site", "site")
    check_every_night_against_its_report()
    notes = json.dumps([dashboard_file(f"night-{n}")["words"]["en"]["notes"] for n in range(16)])
    assert all(text in notes for text in ("other", "no baseline", "too hot", "Accepted", "No results for"))


def test_they_count_the_same_cases_and_see_the_same_shortage_of_memory():
    def result(name, used_mib, reason=reasons.NONE):
        points = (Point(BUILT_IN["memory"], used_mib),)
        return Result(Case(name), Status.OK, reason, points, {"memory_source": "gpu", "idle_mib": "100"})

    # The case that writes a result file passes, and has no figure of its own.
    steady = [Result(Case("parent"), Status.OK), result("small", 100), result("other", 200)]
    last = [*steady, result("full", 880), result("busy", 890, reasons.say("shared"))]
    with Database.open(load().db, create=True) as database:
        for n, results in enumerate([steady] * 3 + [last]):
            recording = Recording.begin(database, Run(night(n), Revision(sha(n)), Testbed("box")))
            recording.describe({"gpu_mib": "1000"}, None)
            recording.save(*results)
    tracker("site", "site")
    check_every_night_against_its_report()
    calm, short = (dashboard_file(f"night-{n}")["words"]["en"] for n in (2, 3))
    assert calm["verdict"] == ["🟢", "2 cases measured, nothing got worse; a change of 36% would have shown"]
    assert [note["html"] for note in short["notes"] if "memory left" in note["html"]] == [
        "🟡 full: GPU memory left is 2%, below its limit of 5%."
    ]


@needs_shared
def test_they_agree_on_the_first_months_of_cuda_jl():
    """Its commits come several to a night, and its incidents grow, shrink and end."""
    header, *rows = (SHARED / "histories" / "cuda.csv").read_text().splitlines()
    early = [row for row in rows if "2023-1" in row and "array/" not in row]
    tracker("import", write("cuda.csv", "\n".join([header, *early])))
    tracker("site", "site")
    assert len(list(Path("site").rglob("incidents-*.js"))) > 5
    check_every_night_against_its_report()
