"""Tables in a terminal line up, and leave the text in their cells alone."""

from helpers import light_suite, store_night, tracker
from tracker.report.terminal.columns import aligned


def test_a_comparison_with_chinese_names_lines_up():
    store_night("2026-06-01", "a" * 7, {"图像分类_训练": 10.0, "net": 5.0})
    store_night("2026-06-02", "b" * 7, {"图像分类_训练": 10.0, "net": 5.0})
    assert tracker("compare", "a" * 7, "b" * 7).out.splitlines() == [
        "  case           metric   aaaaaaa  bbbbbbb  change",
        "  net            latency     5 ms     5 ms    0.0%",
        "  图像分类_训练  latency    10 ms    10 ms    0.0%",
    ]


def test_a_plan_with_chinese_names_lines_up():
    light_suite(extra="case: '{model}'\nmatrix: {model: [图像分类, net]}\nneeds: [{machine: gpu}]\n")
    chinese, english = tracker("plan", "--suite", "suite.yaml").out.splitlines()
    assert chinese.startswith("skip  图像分类  this machine")
    assert english.startswith("skip  net       this machine")


def test_cells_are_not_read_as_numbers_or_markup_and_are_not_wrapped():
    long = " ".join(["word"] * 60)
    rows = [["0012345", "1.50", "[bold]x[/bold] :smile:"], [" 1e5", "1,000", long], ["a\nb", "", ""]]
    assert aligned(rows, left=1).splitlines() == [
        "  0012345   1.50  [bold]x[/bold] :smile:",
        f"   1e5     1,000  {long}",
        "  a b",
    ]
