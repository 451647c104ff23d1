import os
import re
import tomllib
from html import unescape
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import ROOT, html, store_night, tracker, write
from tracker import bundled
from tracker.domain import reasons
from tracker.domain.results import Testbed
from tracker.report import markdown
from tracker.report.comment.split import split
from tracker.text import placeholders

URL = "https://git.example.invalid/team/models"
RESNET, WDL, WDL8 = "ResNet50_graph_dlperf_FP16_1n1g", "WDL_ddp_dlperf_b512_1n1g", "WDL_ddp_dlperf_b512_1n8g"


@pytest.fixture
def two_nights():
    def night(day, sha, position, latency, **more):
        results = {
            RESNET: {"memory": 22914, "throughput": 1517.36 + position, "prepare": 58.0},
            WDL: {"memory": 1826, "latency": latency} if latency else ("oom", "CUDA out of memory | @all"),
            WDL8: ("skipped", reasons.say("few_gpus", wanted=8, found=1)),
        }
        store_night(
            day, sha * 40, results | more, position=position, repo_url=URL, environment={"torch": "2.13"}
        )

    night("2026-06-23", "c", 1, 4.66)
    night("2026-06-24", "a", 3, None, late=("missing", reasons.say("not_run")))
    night("2026-06-24", "b", 2, 4.71)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_comment_is_as_recorded(two_nights, lang):
    """After a change that is meant, run with UPDATE_GOLDEN=1 and read the difference."""
    report, golden = tracker("report", "--lang", lang).out, ROOT / f"tests/golden/comment.{lang}.md"
    if os.environ.get("UPDATE_GOLDEN"):
        write(golden, report)
    assert report == golden.read_text()


def test_a_chinese_report_has_no_english_of_the_trackers_own(two_nights):
    report = tracker("report", "--lang", "zh").out
    assert "表 2026-06-24 WDL ddp dlperf 运行结果" in report
    own = re.sub(r"`[^`]*`|\(http[^)]*\)|<[^>]*>|\w*_\w*", "", report)
    names = {"ResNet", "WDL", "graph", "ddp", "dlperf", "torch", "late", "box", "GPU", "MiB", "ms"}
    assert set(re.findall(r"[A-Za-z]{2,}", own)) <= names


def test_every_phrase_is_translated_with_the_same_placeholders():
    def load(lang):
        data = tomllib.loads((bundled.TEMPLATES / f"phrases/{lang}.toml").read_text())
        groups = {key: value if isinstance(value, dict) else {"": value} for key, value in data.items()}
        return {(group, key): text for group, texts in groups.items() for key, text in texts.items()}

    english, chinese = (
        load("en") | {("reason", key): text for key, text in reasons.ENGLISH.items()},
        load("zh"),
    )
    for key, text in english.items():
        if not key[1].endswith("_one") and not key[0].endswith("_one"):
            assert set(placeholders.names(text)) <= set(placeholders.names(chinese[key])), key


def test_a_report_shows_only_what_was_known_that_night(two_nights):
    before = tracker("report", "--date", "2026-06-23").out
    assert "4.660 ms |" in before and "aaaaaaa" not in before
    assert "no results" in tracker("report", "--date", "2026-06-25").out
    assert "first night is 2026-06-23" in tracker("report", "--date", "2026-06-01", code=2).err


def test_other_hardware_is_never_the_previous_commit():
    store_night("2026-06-01", "a" * 40, {"net": 1.0})
    store_night("2026-06-02", "b" * 40, {"net": 2.0}, testbed=Testbed("box", "another GPU"))
    assert "| 2 ms |" in tracker("report").out


def test_templates_and_phrases_can_be_overridden(two_nights):
    write("tracker.yaml", "templates: mine")
    write(
        "mine/comment.md.j2", '{% extends "shipped/comment.md.j2" %}{% block details %}Ask us.{% endblock %}'
    )
    write("mine/phrases/en.toml", 'case = "Benchmark"')
    report = tracker("report").out
    assert "Ask us." in report and "| Benchmark |" in report and "Machine and software" not in report


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("comment.md.j2", "ok\n{{ nonsense }}", "comment.md.j2:2: 'nonsense' is undefined"),
        ("comment.md.j2", "ok\n\n{% if %}", "comment.md.j2:3: "),
        ("phrases/en.toml", 'caes = "x"', "Did you mean 'case'?"),
        ("phrases/en.toml", 'caption = "{nam}"', "unknown placeholder {nam}"),
    ],
)
def test_a_mistake_in_an_override_is_named(two_nights, name, text, expected):
    write("tracker.yaml", "templates: mine")
    write(Path("mine", name), text)
    assert expected in tracker("report", code=2).err


PIECES = [
    *"`|\\*_~<>[]()#@&!:$- .a1",
    "```",
    "<b>",
    "@all",
    "#12",
    "www.a.com",
    "http://a.b",
    "-->",
    "&amp;",
    "中",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).map(str.strip).filter(bool))
def test_any_text_stays_text_in_a_table(text):
    page = html(f"| a | b |\n|---|---|\n{markdown.row([markdown.text(text), 'end'])}")
    cell, last = re.findall(r"<td>(.*?)</td>", page)
    assert last == "end"
    assert unescape(re.sub(r"^<code>(.*)</code>$", r"\1", cell)) == text
    assert cell.startswith("<code>") or not re.search("[@#<]", cell)


@given(st.integers(1, 300), st.integers(1500, 5000))
def test_every_part_of_a_split_report_fits_and_renders_by_itself(rows, limit):
    table = "| 名 | b |\n|---|--:|\n" + "".join(f"| 行{n} | {n} |\n" for n in range(rows))
    log = markdown.log_block("a line\n" * rows)
    parts = split(
        f"### Title\n\n**T**\n\n{table}\n<details><summary>S</summary>\n\n{table}\n{log}\n\n</details>",
        limit,
        "More",
    )
    pages = [html(part) for part in parts]
    assert all(len(part.encode()) <= limit for part in parts)
    assert all(page.count("<details>") == page.count("</details>") for page in pages)
    assert re.findall(r"<td>行(\d+)</td>", "".join(pages)) == [str(n) for n in range(rows)] * 2
    assert (
        sum(block.count("a line") for block in re.findall(r"<pre.*?</pre>", "".join(pages), re.DOTALL))
        == rows
    )
