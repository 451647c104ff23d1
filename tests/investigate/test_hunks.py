"""The search among hunks on made-up measurements, and what git and the hunks' text say of them."""

import random
from pathlib import Path

import pytest

from helpers import Repo
from tracker.analysis import bisection, hunks, narrowing
from tracker.domain.work import Site
from tracker.measure.revisions.drafts import Drafts
from tracker.measure.revisions.git import Repository


class Made:
    def __init__(self, level, count, noise=0.02, seed=0):
        self.level, self.noise, self.draw, self.trials = level, noise, random.Random(seed), []
        for subset in [frozenset(), frozenset(range(count))] * 4:
            self.trial(subset, "confirm")

    def readings(self, chain):
        return [bisection.Reading(chain.index(each), *rest) for each, *rest in self.trials if each in chain]

    def trial(self, subset, stage):
        level = self.level(subset)
        self.trials.append((subset, None if level is None else level + self.draw.gauss(0, self.noise), stage))


def search(level, count=12, suspects=(), **options):
    made, hints = (
        Made(level, count, **options),
        narrowing.Hints((frozenset(),) * count, suspects=frozenset(suspects)),
    )
    return narrowing.Search(made, hints, whole=1, least=0.2).run(), len(made.trials) - 8


CASES = {
    "one": (lambda s: 7 in s, {7}, {7}),
    "shared": (lambda s: 0.6 * (2 in s) + 0.4 * (9 in s), {2, 9}, {2, 9}),
    "only together": (lambda s: {2, 9} <= s, {2, 9}, {2, 9}),
    "either is enough": (lambda s: bool({2, 9} & s), {2, 9}, {2, 9}),
    "it needs another": (lambda s: None if 7 in s and 2 not in s else 7 in s, {7}, {7}),
    "it needs a later one": (lambda s: None if 3 in s and 6 not in s else 3 in s, {3}, {3}),
    "another needs it": (lambda s: None if 9 in s and 3 not in s else 3 in s, {3}, {3, 9}),
    "a renaming": (lambda s: None if len({4, 7} & s) == 1 else 4 in s, {4, 7}, {4, 7}),
    "slow only in passing": (lambda s: (2 in s and 8 not in s) or 10 in s, {10}, {10}),
    "creep": (lambda s: len(s) / 12, set(), set()),
}


@pytest.mark.parametrize("name", CASES)
def test_the_smallest_set_is_named(name):
    level, named, undone = CASES[name]
    answer, _ = search(level)
    assert (answer.named, answer.undone) == (named, undone)
    assert answer.change == pytest.approx(1, abs=0.1) if named else answer.obstacle == "noisy"


def test_hunks_that_run_only_all_together_are_not_said_to_be_the_smallest_set():
    answer, _ = search(lambda s: len(s) / 12 if len(s) in (0, 12) else None)
    assert (len(answer.named), answer.obstacle) == (12, "unbuildable")


def test_a_right_hint_saves_trials_and_a_wrong_one_names_nobody():
    (plain, usual), (right, fewer), (wrong, _) = (
        search(lambda s: 7 in s, 30, [*each]) for each in ([], [7], [3])
    )
    assert plain.named == right.named == wrong.named == {7} and fewer < usual


def test_in_heavy_noise_no_innocent_hunk_is_named():
    named = [search(lambda s: 7 in s, noise=0.3, seed=seed)[0].named for seed in range(20)]
    assert named.count({7}) >= 16 and all(each <= {7} for each in named)


def drafts_between(old, new):
    repo = Repo("project")
    first = repo.commit(files=old)
    for name in old.keys() - new.keys():
        (repo.path / name).unlink()
    second = repo.commit(files=new)
    drafts = Drafts(Path("drafts").resolve(), Repository(repo.path), second)
    return drafts, first, second, drafts.edits(first, second)


def test_all_edits_make_the_commit_whatever_its_files_are():
    long = "".join(f"line {n}\n" for n in range(20))
    old = {"moved.c": long, "no end": "a\nb", "crlf": "a\r\nb\r\n", "data": "\0a", "gone": "x", "folder": "y"}
    new = {
        "là bas.c": long + "more\n",
        "no end": "c\nb\nd",
        "crlf": "a\r\nc\r\n",
        "data": "\0b",
        "folder/x": "",
    }
    drafts, first, second, edits = drafts_between(old, new)
    assert drafts.with_edits(first, edits) == drafts.of(second) and drafts.with_edits(first, []) == drafts.of(
        first
    )
    assert [each.is_of_entry for each in edits if each.file.path == "là bas.c"] == [True, False]
    assert len({drafts.with_edits(first, [each]) for each in edits}) == len(edits) == 8
    assert drafts.patched(second, drafts.patch(second, first), may_merge=False) == drafts.of(first)


def test_the_text_hints_at_what_is_idle_and_what_belongs_together():
    old = {
        "a.py": 'import os\n\ndef f():\n    """Old."""\n    x = 1\n    y = os.sep\n    return x\n',
        "b.cu": "// old\nint a;\n#define N 1\nint b;\nlaunch(kernel, 1);\nint c;\n",
    }
    new = {
        "a.py": 'import sys\n\ndef f():\n    """New."""\n    x = 1\n    y = sys.argv\n    return x\n',
        "b.cu": "// new\nint a;\n#define N 2\nint b;\nint c;\nlaunch(kernel, 1);\n",
    }
    *_, edits = drafts_between(old, new)
    hints = hunks.hints(edits, [Site("b.cu", 3)])
    assert hints.idle == {1, 3} and hints.suspects == {4}
    assert hints.blocks(frozenset(range(7))) == [{1, 3}, {0, 2}, {5, 6}, {4}]
