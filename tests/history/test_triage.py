"""What people decide from a shell: dismissing, excluding, retiring, and floors for some cases."""

import json
from datetime import date, timedelta

import pytest

import tracker as package
from helpers import SHARED, exported, light_suite, needs_shared, store_night, tracker, write
from tracker.errors import TrackerError

FAILED = ("failed", "it broke")


class Nights:
    def __init__(self):
        self.day = date(2026, 3, 1) - timedelta(1)

    def add(self, *levels, **fields):
        """Each level is the case `a`'s, or a mapping of all cases. Returns the last report."""
        for level in levels:
            self.day += timedelta(1)
            results = level if isinstance(level, dict) else {"a": level, "b": 5.0}
            store_night(self.day, f"{self.day:%m%d}a" * 8, results, **fields)
            report = tracker("report").out
        return report


@pytest.fixture
def nights():
    nights = Nights()
    nights.add(*[10.0] * 6)
    return nights


def states(*flags):
    found = json.loads(tracker("incidents", "--format", "json", *flags).out)
    return [(each["state"], each["closed_because"]) for each in found]


def test_a_dismissed_alarm_leaves_the_baseline_and_is_signed(nights):
    assert "`/tracker dismiss 1 NOTE`" in nights.add(*[15.0] * 9)
    tracker("dismiss", "1", "--note", "another job had the GPU", "--by", "ops")
    report = tracker("report").out
    assert report.startswith("### 🟢") and "as a false alarm" in report and "(`ops`, 20" in report
    tracker("check")
    for _ in range(3):
        assert nights.add(10.0).startswith("### 🟢")
    assert states() == [("dismissed", "dismissed")]
    assert "already dismissed" in tracker("accept", "1", "--note", "x", code=2).err


def test_a_slowdown_that_goes_on_after_a_dismissal_is_reported_again(nights):
    nights.add(15.0, 15.0)
    tracker("dismiss", "1", "--note", "noise")
    assert "a is 50% slower" in nights.add(15.0, 15.0)
    assert states() == [("dismissed", "dismissed"), ("open", None)]


@pytest.mark.parametrize("verb", ["accept", "dismiss"])
@pytest.mark.parametrize("level", [15.0, FAILED])
def test_closing_can_be_taken_back(nights, verb, level):
    nights.add(level, level)
    tracker(verb, "1", "--note", "a slip")
    assert not tracker("report").out.startswith("### 🔴") and len(states()) == 1
    tracker(verb, "1", "--undo")
    assert "known: 1 " in nights.add(level) and states() == [("open", None)]
    assert "nothing to undo" in tracker(verb, "1", "--undo", code=2).err


@pytest.mark.parametrize("level", [15.0, FAILED])
def test_excluding_the_bad_nights_withdraws_their_incident_until_it_is_undone(nights, level):
    nights.add(level, level)
    for day in ("2026-03-07", "2026-03-08"):
        assert "Excluded 2 results" in tracker("exclude", "--date", day, "--note", "the fan failed").err
    assert states() == [("dismissed", "withdrawn")]
    report = tracker("report").out
    assert "the fan failed" in report and "missing" not in report
    tracker("check")
    assert "03-07" not in tracker("history", "a", "--format", "json").out
    [row] = (line for line in tracker("history", "a").out.splitlines() if "03-07" in line)
    assert "excluded by " in row and row.endswith("(number 1): the fan failed")
    assert sum(bool(row["excluded"]) for row in exported()) == 4 and len(exported("--no-excluded")) == 12
    tracker("site", "public")
    for number in "12":
        tracker("exclude", "--undo", number)
    assert states() == [("open", None)] and "undone by" in tracker("exclude", "--list").out


def test_what_is_measured_after_an_exclusion_counts():
    light_suite()
    night = ("nightly", "--suite", "suite.yaml", "--date", "2026-03-01")
    tracker(*night)
    tracker("exclude", "--date", "2026-03-01", "--note", "too hot")
    assert "1 case measured" in tracker(*night, "--again").out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["exclude", "--note", "x"], "every result"),
        (["exclude", "--date", "2025-01-01", "--note", "x"], "No result matches"),
        (["exclude", "--testbed", "bax", "--note", "x"], "Did you mean 'box'"),
        (["exclude", "--date", "2026-03-01"], "--note"),
        (["retire", "c*", "--note", "x"], "matches no case"),
        (["retire", "--undo", "4"], "--list"),
    ],
)
def test_a_decision_that_would_do_nothing_or_too_much_is_refused(nights, words, said):
    assert said in tracker(*words, code=2).err
    assert json.loads(tracker(words[0], "--list", "--format", "json").out) == []


@pytest.mark.parametrize("later", [{"b": 5.0}, {"a": 30.0, "b": 5.0}, {"a": FAILED, "b": 5.0}])
def test_a_retired_case_raises_nothing_and_comes_back_when_that_is_undone(nights, later):
    nights.add(15.0, 15.0)
    tracker("retire", "a", "--note", "nobody trains it now")
    assert "nobody trains it now" in tracker("report").out and states() == [("dismissed", "unmeasured")]
    for _ in range(3):
        assert nights.add(later).startswith("### 🟢")
    tracker("site", "public")
    tracker("retire", "--undo", "1")
    assert not tracker("report").out.startswith("### 🟢")


@pytest.mark.parametrize("through", ["export", "comments"])
def test_decisions_travel_with_the_results(nights, through):
    nights.add(15.0, 15.0)
    tracker("dismiss", "1", "--note", "noise")
    tracker("exclude", "--date", "2026-03-02", "--only", "b", "--note", "too hot")
    tracker("retire", "b", "--note", "gone")
    if through == "export":
        files = [write("all.csv", tracker("export").out)]
    else:
        files = [write(f"{n}.md", tracker("report", "--date", f"2026-03-0{n}").out) for n in range(1, 9)]
    for _ in range(2):
        tracker("import", *files, "--db", "copy.db")
    assert states("--db", "copy.db") == states()
    for verb in ("exclude", "retire"):
        assert tracker(verb, "--list", "--db", "copy.db").out == tracker(verb, "--list").out


def test_a_floor_by_pattern_mutes_one_case_and_one_that_matches_nothing_is_warned_of(nights, caplog):
    nights.add(*[{"a": 13.0, "b": 6.5}] * 2)
    write(
        "tracker.yaml",
        "case_floors: {'a*': {'*': {relative: 0.5}}, z: {latency: {relative: 1}}}\nfloors: {b: {}}",
    )
    done = tracker("incidents", "--format", "json")
    assert [change["case"] for change in json.loads(done.out)[0]["changes"]] == ["b"]
    assert "case_floors.z matches no case" in caplog.text and "floors.b matches no metric" in caplog.text


@needs_shared
def test_two_testbeds_can_be_compared_on_request():
    tracker("import", SHARED / "faults/compare-two-gpus/two.csv")
    assert "--testbeds" in tracker("compare", "aaaaaaa", "bbbbbbb").err
    assert "-40%" in tracker("compare", "aaaaaaa", "bbbbbbb", "--testbeds", "a100", "h100").out


def test_a_notebook_reads_points_samples_and_incidents_and_writes_nothing(tmp_path):
    light_suite(
        'report("latency", 9, True); report("latency", int(open("level").read()))', "matrix: {n: [1, 2]}"
    )
    for day, level, flags in [(1, "5", []), (1, "6", ["--again"]), (2, "7", [])]:
        write("level", level)
        tracker("nightly", "--suite", "suite.yaml", "--db", "t.db", "--date", f"2026-03-0{day}", *flags)
    tracker("exclude", "--date", "2026-03-02", "--note", "too hot", "--db", "t.db")
    columns = exported("--db", "t.db")[0].keys()
    before = (tmp_path / "t.db").read_bytes()
    with package.open_history("t.db") as history:
        [point] = history.points(case="*_1", metric="latency")
        assert (point["value"], point["params"], point["subject"][:5]) == (6, {"n": 1}, "torch")
        assert (
            "python" in point["versions"]
            and point.keys() == package.history.notebook.Point.__annotations__.keys()
        )
        assert point.keys() >= columns
        assert [each["value"] for each in history.points("toy_1", superseded=True, excluded=True)] == [
            5,
            6,
            7,
        ]
        assert [each["value"] for each in history.points("toy_1", since="2026-03-02", excluded=True)] == [7]
        assert [(each["value"], each["warmup"]) for each in history.samples("toy_1")] == [
            (9, True),
            (6, False),
        ]
        assert history.incidents() == []
    assert (tmp_path / "t.db").read_bytes() == before
    rows = exported("--db", "t.db", "--only", "toy_2", "--no-superseded", "--until", "2026-03-01")
    assert [row["value"] for row in rows] == [6]
    with pytest.raises(TrackerError, match="no such database"):
        package.open_history("absent.db")
