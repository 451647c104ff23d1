import pytest

from helpers import write
from tracker.config import yaml_lines
from tracker.config.yaml_lines import Plain
from tracker.errors import TrackerError


def load(text):
    return yaml_lines.load(write("a.yaml", text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}", {"a": {"p": "1", "q": "2"}, "b": {"p": "1", "q": "3"}}),
        ("<<: [{p: 1}, {p: 2, q: 2}]", {"p": "1", "q": "2"}),
        ("a: &x 1\nb: &x 2\nc: *x", {"a": "1", "b": "2", "c": "2"}),
        ("a:\nb: ~\nc: 'null'\nd: !!str null", {"a": None, "b": None, "c": "null", "d": "null"}),
        ("---\n---\na: 1\n---\n", {"a": "1"}),
        ("# nothing", None),
    ],
)
def test_merges_anchors_and_empty_values(text, expected):
    assert load(text).data == expected


def test_only_a_scalar_without_quotes_or_tag_is_plain():
    assert [type(value) for value in load("[1, '1', !!str 1]").data] == [Plain, str, str]


def test_what_an_alias_brings_in_is_reported_on_the_line_of_the_alias():
    document = load("a: &x\n  p: [1]\nb:\n  - 0\n  - *x")
    assert str(document.error(("a", "p", 0), "is wrong.")) == "a.yaml:2: a.p[0]: is wrong."
    assert str(document.error(("b", 1, "p", 0), "is wrong.")) == "a.yaml:5: b[1].p[0]: is wrong."


NESTED_ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(2000))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a: 1\nb: *x", "a.yaml:2: *x is not defined above"),
        ("a: &x\n  - *x", "a.yaml:2: *x is not defined above"),
        ("a: &x\n  <<: *x", "a.yaml:2: *x is not defined above"),
        ("a: 1\n<<: [1]", "a.yaml:2: '<<' merges mappings only"),
        ("a: 1\n{b}: 2", "a.yaml:2: a key must be a name"),
        ("a: 1\n---\nb: 2", "a.yaml:3: starts a second document"),
        ("a: 1\nb: \x01", "a.yaml:2: holds a control character"),
        ("```yaml\na: 1\n```", "a.yaml:1: holds a Markdown fence"),
        ("a: " + "[" * 500_000, "a.yaml:1: is nested deeper than the limit of 32"),
        ("- " * 400_000, "a.yaml:1: is nested deeper than the limit of 32"),
        ("? " * 400_000, "a.yaml:1: is nested deeper than the limit of 32"),
        (NESTED_ALIASES, "a.yaml:32: is nested deeper than the limit of 32"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_refused_with_its_line(text, expected):
    with pytest.raises(TrackerError) as caught:
        load(text)
    assert str(caught.value).startswith(expected)
