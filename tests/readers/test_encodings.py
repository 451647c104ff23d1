"""Names come through whichever encoding a file was saved in."""

from pathlib import Path

import pytest

from helpers import exported, tracker
from tracker.config.settings import load
from tracker.errors import TrackerError
from tracker.text.textfile import read_text

HEADER = "date,commit,case,latency_ms\n"
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
WESTERN = ["Größe", "Bildgröße_224", "créé", "entraînement", "tamaño_lote", "conv3×3", "5 µs ± 1"]
CHINESE = ["网络", "卷积", "ResNet50训练", "矩阵乘法"]
LEGACY = [(name, "cp1252") for name in WESTERN] + [(name, "gbk") for name in CHINESE]


def table(name, rows=1):
    """Only the last row has the name."""
    return HEADER + "2026-03-03,7ce42c8,resnet50,892.53\n" * (rows - 1) + f"2026-03-04,4dabb96,{name},12.5\n"


def saved(text, encoding):
    path = Path("in.csv")
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("rows", [1, 2, 5, 50])
@pytest.mark.parametrize(("name", "legacy"), LEGACY)
def test_a_short_table_keeps_its_names(name, legacy, rows):
    text = table(name, rows)
    for encoding in UNICODE:
        assert read_text(saved(text, encoding), 1) == text, encoding
    try:
        assert read_text(saved(text, legacy), 1) == text
    except TrackerError as error:
        assert name in (
            "Größe",
            "Bildgröße_224",
            "créé",
        )  # Two accents in a row are also a Chinese character.
        assert "could be GBK or cp1252" in str(error)


@pytest.mark.parametrize(
    ("name", "encoding", "rows"),
    [("Größe 网络", "utf-8", 800_000), ("Größe", "cp1252", 20_000)],
)
def test_the_first_name_that_is_not_ascii_may_come_late(name, encoding, rows):
    assert read_text(saved(table(name, rows), encoding), 64).endswith(f",{name},12.5\n")


def test_a_late_chinese_name_is_never_read_as_western_letters():
    path = saved(table("网络", 2000), "gbk")
    tracker("import", path)
    assert {row["case"] for row in exported()} == {"resnet50", "网络"}


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16-le"])
@pytest.mark.parametrize("padding", ["", " ", "  "])
def test_a_long_line_is_read_whole(encoding, padding):
    text = f'{padding}["' + "残差网络训练速度" * 20_000 + '"]'
    text = '{"results": "benchmarks of the nightly run"}\n' * 10 + text
    assert read_text(saved(text, encoding), 1) == text


@pytest.mark.parametrize(
    "text",
    ["BM25 für alle\n" + HEADER, "\x1b[1mstep\x1b[0m 1\n", ""],
    ids=["like a bitmap", "colours", "empty"],
)
def test_utf8_that_looks_binary_is_read(text):
    assert read_text(saved(text, "utf-8"), 1) == text


@pytest.mark.parametrize(
    ("name", "encoding"), [("Größe", "cp1252"), ("推荐模型", "gbk"), ("网络", "utf-16-le")]
)
def test_short_settings_keep_their_names(name, encoding):
    assert load(saved(f"project: {name}\n", encoding)).project == name


@pytest.mark.parametrize(
    ("name", "encoding", "said"),
    [("Größe", "cp1252", "cp1252"), ("网络", "gbk", "gb18030"), ("网络", "utf-16", "utf-16")],
)
def test_the_summary_names_an_encoding_that_is_not_utf8(name, encoding, said):
    summary = tracker("import", saved(table(name), encoding)).err
    assert f"read as {said}, not UTF-8; --encoding overrides that" in summary
    assert [row["case"] for row in exported()] == [name]


@pytest.mark.parametrize(("name", "encoding"), [("net", "ascii"), ("Größe", "utf-8"), ("Größe", "utf-8-sig")])
def test_the_summary_does_not_mention_utf8(name, encoding):
    assert "--encoding" not in tracker("import", saved(table(name), encoding)).err


def test_the_flag_overrides_what_would_be_recognised():
    summary = tracker("import", saved(table("сеть"), "cp1251"), "--encoding", "cp1251").err
    assert "--encoding" not in summary
    assert [row["case"] for row in exported()] == ["сеть"]


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (b"PK\x03\x04", "a zip archive"),
        (b"\xd0\xcf\x11\xe0", "an Excel workbook"),
        (b"\x1f\x8b", "compressed with gzip"),
        (b"SQLite format 3\0", "a database"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0", "not text"),
    ],
)
def test_a_file_that_is_not_text_is_refused(start, message):
    Path("in.csv").write_bytes(start + bytes(range(256)))
    assert f"in.csv: is {message}" in tracker("import", "in.csv", code=2).err
