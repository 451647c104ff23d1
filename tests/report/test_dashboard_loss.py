"""A changed loss, in a browser."""

from pathlib import Path

import pytest

import browser
from helpers import tracker, write
from histories import night, sha
from teams import Team

pytestmark = pytest.mark.xdist_group("browser")

TRAIN = """
for step in range(1, 9):
    print("took 5, loss", (10 - step) * {scale})
"""


@pytest.fixture(scope="module")
def chromium():
    with browser.running() as running:
        yield running


def test_an_incident_draws_both_curves_and_other_rounding_is_no_problem(chromium):
    project = Team({"train.py": TRAIN.format(scale=1)})
    suite = (project.path / "suite.yaml").read_text()
    project.commit(
        files={"suite.yaml": suite.replace("}}", "}, loss: {pattern: 'loss (\\S+)', stat: last}}")}
    )
    project.night()
    base = project.commit(files={"train.py": TRAIN.format(scale=1.000001)})
    project.night()
    culprit = project.slow_down({"train.py": TRAIN.format(scale="(0.75 if step > 4 else 1.000001)")})
    head = project.commit()
    project.night()
    tracker("site", "site")
    with browser.visitor(chromium, Path("site")) as visit:
        page = visit("incident?id=2")
        assert browser.drawn(page, ".line0 polyline") == pytest.approx([9, 8, 7, 6, 5, 4, 3, 2], abs=0.1)
        assert browser.drawn(page, ".line1 polyline") == pytest.approx(
            [9, 8, 7, 6, 3.75, 3, 2.25, 1.5], abs=0.1
        )
        text = page.inner_text("main")
        assert "It parts at step 5." in text and "-25% worse" in text
        [row] = page.locator("tr:has(.culprit)").all_inner_texts()
        assert culprit[:7] in row and "changed" in row and "%" not in row
        text = visit("incident?id=1").inner_text("main")
        assert "≈ Other rounding" in text and "% better" not in text and "% worse" not in text
        assert ("net", "loss", "worse") in browser.compared(visit(f"compare?base={base}&head={head}"))


def test_a_comparison_goes_by_the_curves_and_not_by_their_last_points(chromium):
    project = Team({"train.py": TRAIN.format(scale=1)})
    suite = (project.path / "suite.yaml").read_text()
    with_loss = suite.replace("}}", "}, loss: {pattern: 'loss (\\S+)', stat: last}}")
    measured = []
    for scale in (1, "(2 if step == 3 else 1)", 1):
        measured.append(
            project.commit(files={"suite.yaml": with_loss, "train.py": TRAIN.format(scale=scale)})
        )
        project.night()
    tracker("site", "site")
    with browser.visitor(chromium, Path("site")) as visit:
        for base, head, is_worse in ((0, 1, True), (1, 2, True), (0, 2, False)):
            page = visit(f"compare?base={measured[base]}&head={measured[head]}")
            assert (("net", "loss", "worse") in browser.compared(page)) == is_worse
            assert ("worse" in tracker("compare", measured[base], measured[head]).out) == is_worse


def test_an_imported_loss_that_collapses_is_worse_in_a_comparison(chromium):
    rows = (f"{night(n)},{sha(n)},net,{loss}" for n, loss in enumerate([2.0] * 8 + [1.5, 0.01]))
    tracker("import", write("history.csv", "\n".join(["date,commit,case,loss", *rows])))
    assert "better" not in tracker("summary", night(5), night(9)).out
    tracker("site", "site")
    with browser.visitor(chromium, Path("site")) as visit:
        for head, verdict in ((8, "better"), (9, "worse")):
            assert browser.compared(visit(f"compare?base={sha(7)}&head={sha(head)}")) == {
                ("net", "loss", verdict)
            }
