"""How two figures differ. Python and the dashboard's scripts must agree on differences.toml."""

import tomllib
from datetime import date
from pathlib import Path

import numpy as np
import pytest

import browser
from helpers import store_night, tracker
from histories import measured, noisy
from tracker.analysis import judge
from tracker.analysis.floors import Threshold
from tracker.config.settings import load
from tracker.domain.comparison import Difference
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.metrics import Metric
from tracker.history import History
from tracker.report import markdown
from tracker.report.phrases import Phrases

pytestmark = pytest.mark.xdist_group("browser")

EXAMPLES = tomllib.loads(Path(__file__).with_name("differences.toml").read_text())
EXPECTED = {
    "verdicts": [each["is"] for each in EXAMPLES["verdicts"]],
    "changes": [text for *_, text in EXAMPLES["changes"]],
    "amounts": [text for *_, text in EXAMPLES["amounts"]],
}
IN_THE_BROWSER = """async ({ verdicts, changes, amounts }) => {
  const { judgeDifference } = await import("tracker/comparison.js");
  const { amount, percentChange } = await import("tracker/figures.js");
  function verdict({ before, after, noise, floor, half, better = "lower", is_ratio = true }) {
    const [relative, absolute, cap = null] = floor;
    const band = { up: noise[0], down: noise[1], isRatio: is_ratio, floor: [relative, absolute, cap] };
    const [base, head] = [before, after].map((value, position) => ({ value, position, ...band }));
    return judgeDifference({ better }, base, head, half ? [{ position: 1, half }] : []) || "same";
  }
  return {
    verdicts: verdicts.map(verdict),
    changes: changes.map(([before, after]) => percentChange(before, after)),
    amounts: amounts.map(([value, unit]) => amount(value, unit)),
  };
}"""


def verdict(example):
    before, after, half = (np.array([example.get(key, np.inf)], float) for key in ("before", "after", "half"))
    bands = judge.Bands(
        *(np.array([each]) for each in (*example["noise"], example.get("is_ratio", True), 60))
    )
    least = np.array([Threshold(*example["floor"]).at(example["before"])])
    sign = Metric("figure", "", example.get("better", "lower")).sign
    [found] = judge.verdicts(after, before, judge.widths(before, after, bands, least, half), np.array([sign]))
    return {judge.WORSE: "worse", judge.SAME: "same", judge.BETTER: "better"}[found]


def test_python_gives_what_the_examples_say():
    say = Phrases("en")
    assert {
        "verdicts": list(map(verdict, EXAMPLES["verdicts"])),
        "changes": [markdown.change(before, after) for before, after, _ in EXAMPLES["changes"]],
        "amounts": [say.amount(value, unit) for value, unit, _ in EXAMPLES["amounts"]],
    } == EXPECTED


def test_the_dashboard_gives_what_the_examples_say():
    store_night("2026-03-01", "abcdef0", {"a": 1})
    tracker("site", "site")
    with browser.running() as chromium, browser.visitor(chromium, Path("site")) as visit:
        assert visit("incidents").evaluate(IN_THE_BROWSER, EXAMPLES) == EXPECTED


@pytest.mark.parametrize(
    ("kind", "after", "expected"),
    [("improvement", 94, ["better", "same"]), ("regression", 106, ["same", "worse"])],
)
def test_half_of_an_incidents_step_counts_only_in_its_own_direction(kind, after, expected):
    measured([*noisy((100, 20), noise=0.04), 96, 104])
    with History.open(load()) as history:
        table = history.table(date.min)
    [(testbed, case, metric)], (good, bad, _) = table.keys, table.order.places[-3:]
    change = AffectedSeries(case.name, case.identity, good, bad, metric, 100, after)
    incident = Incident(
        1, kind, "suspected", testbed.name, testbed.fingerprint, bad.night, (change,), good, bad
    )
    judged = judge.Judge(table, [incident]).at(np.array([20, 21]))
    assert [judged.difference(row) for row in (0, 1)] == list(
        map(Difference, (100, 100), (96, 104), expected)
    )


def test_a_change_needs_two_figures_and_a_level_to_start_from():
    assert Difference(-8, -6).change == 0.25
    assert [Difference(*pair).change for pair in ((None, 1), (1, None), (0, 1))] == [None] * 3
    assert markdown.change(None, 1) == markdown.change(1, None) == ""
