"""What the dashboard is built from, and how its folder is written."""

import re
from datetime import date, timedelta
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from helpers import html, store_night, tracker, write
from histories import dashboard_file
from tracker import bundled
from tracker.analysis.dashboard.cases import MARKS
from tracker.config.settings import load
from tracker.domain.findings import Culprit, Culprits, Ends, Finding, SearchTrial, Sought, Variant
from tracker.domain.incidents import EventKind
from tracker.domain.metrics import BUILT_IN
from tracker.domain.results import Case, Testbed
from tracker.history import History, lookup, update
from tracker.jobs import demo
from tracker.report.dashboard import filters, incidents
from tracker.report.phrases import Phrases


def built():
    """The dashboard's data, and the last night as its comment sees it."""
    with History.open(load()) as history:
        firsts = {each.line: each.nights()[0] for each in history.every_branch()}
        return lookup.every_night(history, firsts), history.night(history.nights()[-1])


def first_case():
    return built()[0].branches[0].cases[0]


def nights(levels, first=1, **fields):
    for day, level in enumerate(levels, first):
        store_night(f"2026-03-{day:02}", f"{day:02}abcdef", {"a": level}, **fields)


def test_the_baselines_of_a_real_month_are_those_of_its_last_comment():
    tracker("import", demo.FIGURES)
    whole, report = built()
    drawn = {
        (whole.cases[number].case.name, metric_history.metric): metric_history.baselines[-1]
        for number, each in whole.branches[0].cases.items()
        for metric_history in each.tracks
    }
    told = {(key.case.name, key.metric): trend.difference.before for key, trend in report.trends.items()}
    assert len(told) > 30 and {key: drawn[key] for key in told} == pytest.approx(told)
    order = [stop.revision.sha for stop in whole.stops if str(stop.night) == "2022-06-24"]
    assert order.index("a4a20016") < order.index("3b90b60")  # the fast one first


def test_a_baseline_is_frozen_until_its_regression_is_accepted():
    nights([10] * 6 + [13] * 4)
    tracker("accept", "1", "--note", "Worth it")
    nights([13] * 2, 11)
    [metric_history] = first_case().tracks
    assert (list(metric_history.baselines[1:]), metric_history.marks) == ([10] * 8 + [13] * 3, "nn====333===")


def test_a_step_in_a_short_series_does_not_count_as_noise():
    nights([10, 10, 20])
    assert first_case().tracks[0].widths[-1] == pytest.approx(0.2)


def test_the_band_widens_where_a_series_gets_noisier():
    values = 100 + np.random.default_rng(0).normal(size=300) * np.repeat([0.1, 0.1, 3], 100)
    rows = (f"{date(2025, 1, 1) + timedelta(n)},{n:07x},a,{value}" for n, value in enumerate(values))
    tracker("import", write("a.csv", "\n".join(["date,commit,case,latency_ms", *rows])))
    widths = first_case().tracks[0].widths
    assert widths[150] == pytest.approx(2, rel=0.2) and widths[-1] == pytest.approx(4 * 3, rel=0.5)


def test_few_nights_still_reach_back_before_an_open_incident_and_large_figures_keep_their_digits():
    nights([123_456_789] * 20 + [234_567_891] * 5)
    tracker("site", "out", "--nights", "2")
    assert dashboard_file("case-0", "out")["tracks"][0]["values"] == [123_456_789] * 15 + [234_567_891] * 5


def test_a_long_replay_gives_signs_of_life(monkeypatch, caplog):
    nights([10, 10])
    monkeypatch.setattr(update, "PATIENCE_S", 0)
    tracker("site", "out")
    assert "Analysing the history, which is done once: at 2026-03-02." in caplog.messages


def test_other_hardware_starts_a_new_baseline_and_is_no_change():
    nights([10] * 4)
    nights([5] * 3, 5, testbed=Testbed("box", "1× faster GPU"))
    case_history = first_case()
    assert (case_history.tracks[0].marks, case_history.tracks[0].breaks) == ("nn==nn=", [4])
    assert case_history.changes == [(4, (("hardware", "1× GPU", "1× faster GPU"),))]


def test_each_branch_has_its_own_points_and_every_commit_can_be_compared():
    nights([10, ("failed", "no"), ("skipped", "later"), 12])
    store_night("2026-03-04", "01abcdef", {"a": 11})
    store_night("2026-03-03", "feedbee", {"a": 50, "new": 1}, tracked=False, branch="try")
    data, _ = built()
    [old], [beside, new] = (each.cases.values() for each in data.branches)
    assert (old.marks, sorted(old.tracks[0].values)) == (".xs.", [10, 11, 12])
    figures = {commit.sha: list(commit.figures.values) for commit in data.commits}
    assert [figures[sha] for sha in ("01abcdef", "feedbee", "03abcdef")] == [[10.5], [50, 1], []]
    assert [list(each.tracks[0].values) for each in (beside, new)] == [[50], [1]]
    assert [stop.revision.sha[:2] for stop in data.stops[: data.branches[1].fork + 1]] == [
        "01",
        "02",
        "03",
        "fe",
    ]


@pytest.mark.parametrize("is_gain", [False, True])
def test_a_search_that_an_earlier_release_stored_is_put_in_order_by_how_it_went(is_gain):
    before, after = (14, 10) if is_gain else (10, 14)
    trials = (
        SearchTrial("a", Variant(f"c{n}"), "search", before if n < 6 else after)
        for n in (0, 16, 8, 2, 7, 4, 6, 5)
    )
    found = Culprits((Culprit("c6", "c5", "Sort twice", before, after),))
    finding = Finding(Ends("c0", "c16"), Sought("a", "latency", is_gain), search=found, trials=tuple(trials))
    commits = incidents.searched_commits(finding, BUILT_IN["latency"])
    assert [each.sha for each in commits] == [f"c{n}" for n in (0, 2, 4, 5, 6, 7, 8, 16)]
    assert [each.is_bad for each in commits] == [is_gain] * 4 + [not is_gain] * 4
    assert (commits[4].subject, commits[4].roles) == ("Sort twice", ["culprit"])


def test_axes_come_from_parameters_or_else_from_names():
    measured = [Case(f"k_{n}", params={"size": n, "seed": n + 50, "fixed": "k"}) for n in (1, 2)]
    assert filters.of_cases(measured) == [{"size": "1"}, {"size": "2"}]
    assert filters.of_cases([Case("N_ddp_b8_1n1g"), Case("N_graph_b8_1n8g")])[1] == {
        "mode": "graph",
        "topology": "1n8g",
    }


def test_building_again_replaces_only_the_dashboards_own_files():
    nights([10, 10, 10])
    write("out/CNAME", "example.invalid")
    tracker("site", "out")
    assert tracker("site", "out", "--nights", "2").out == "out/index.html\n"
    assert len(list(Path("out").rglob("commit-*.js"))) == 2 and Path("out/CNAME").exists()
    write("mine/index.html", "<p>Mine")
    assert "no earlier dashboard" in tracker("site", "mine", code=2).err
    assert "is a file" in tracker("site", "out/CNAME", code=2).err
    assert "Name a folder" in tracker("site", "out/CNAME/below", code=2).err
    assert "holds no results" in tracker("site", "none", "--db", "absent.db", code=2).err
    assert not Path("none").exists()


def test_a_branch_needs_no_main_one_and_is_left_out_once_it_is_older_than_the_nights_shown():
    nights([10, 10], tracked=False, branch="try")
    tracker("site", "site")
    assert [each["name"] for each in dashboard_file("site")["branches"]] == ["try"]
    nights([10] * 4, 2)
    for count, names in ((4, ["main", "try"]), (3, ["main"])):
        tracker("site", "site", "--nights", count)
        assert [each["name"] for each in dashboard_file("site")["branches"]] == names


def test_the_scripts_use_the_marks_and_phrases_that_exist():
    scripts = "".join(path.read_text() for path in (bundled.TEMPLATES / "site/scripts").iterdir())
    assert f'MARK_ORDER = "{MARKS}"' in scripts
    assert {f"site.{key}" for key in re.findall(r'say\("(\w+)"', scripts)} <= set(
        Phrases("en").of_groups(["site"])
    )
    events = {f"site.event_{kind}" for part in get_args(EventKind) for kind in get_args(part)}
    assert events - set(Phrases("en").of_groups(["site"])) == {"site.event_updated"}  # It is never listed.


def test_only_a_new_incident_gets_a_chart_and_no_name_enters_it():
    name = 'a"]\n``` click'
    for day, level in enumerate([2e-7] * 6 + [3e-7] * 4, 1):
        store_night(f"2026-03-{day:02}", f"{day:02}abcdef", {name: level})
    [chart] = re.findall(
        r'(?s)<pre lang="mermaid">(.*?)</pre>', html(tracker("report", "--date", "2026-03-07").out)
    )
    assert "0.2, 0.3]" in chart and "&quot;ns&quot;" in chart and "03-07" in chart and "click" not in chart
    assert "mermaid" not in tracker("report").out
