"""Plant a slowdown in one hunk of each of a project's commits: python benchmarks/hunks.py CLONE [COMMITS]

It takes the newest commits that have several hunks, and can hold a statement in one. The search is that of
`tracker bisect`, with its checkouts and processes. A trial runs planted/stand_in.py, and not the project.
"""

import argparse
import ast
import json
import random
import runpy
import tempfile
import venv
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from pathlib import Path
from statistics import mean, median, stdev

from tracker.config.settings import load
from tracker.domain.edits import Edit
from tracker.domain.findings import Finding
from tracker.domain.progress import Progress
from tracker.jobs.bisect import bisect_range
from tracker.measure.revisions.drafts import Drafts
from tracker.measure.revisions.git import Repository, run_git

STAND_IN = Path(__file__).resolve().with_name("planted") / "stand_in.py"
_stand_in = runpy.run_path(str(STAND_IN))
PLANTED: str = _stand_in["PLANTED"]
faults: Callable[[dict[str, str | None]], set[str]] = _stand_in["faults"]
OUTCOMES = ("right", "inseparable", "innocent", "none")


def git(clone: Path, *words: str, given: bytes = b"") -> str:
    who = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    return run_git(clone, *who, *words, given=given).decode().strip()


def places(edit: Edit) -> list[tuple[int, int]]:
    """The line and indentation of each statement that begins a line of the hunk."""
    try:
        tree = ast.parse(b"".join(edit.file.new_lines) if edit.file.path.endswith(".py") else b"")
    except (SyntaxError, ValueError):
        return []
    starts = [(node.lineno - 1, node.col_offset) for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    return [
        (line, indent)
        for line, indent in starts
        if line in edit.new
        and edit.file.new_lines[line][:indent] == b" " * indent
        and not edit.file.new_lines[line].lstrip().startswith((b"elif", b"from __"))
        and not edit.file.new_lines[line - 1].lstrip().startswith(b"@")
    ]


def plant(clone: Path, drafts: Drafts, sha: str, draw: random.Random) -> str | None:
    """A commit like this one, with one more statement in a hunk that is drawn from those that can hold it."""
    edits = drafts.edits(f"{sha}^", sha)
    able = [edit for edit in edits if places(edit)]
    if len(edits) < 2 or not able:
        return None
    edit = draw.choice(able)
    (line, indent), lines, entry = draw.choice(places(edit)), list(edit.file.new_lines), edit.file.new
    assert entry is not None
    lines.insert(line, f"{' ' * indent}{PLANTED}\n".encode())
    blob = git(clone, "hash-object", "-w", "--stdin", given=b"".join(lines))
    git(clone, "read-tree", sha)
    git(clone, "update-index", "--cacheinfo", f"{entry.mode},{blob},{entry.path}")
    return git(clone, "commit-tree", "-p", f"{sha}^", "-m", f"Planted in {sha}", git(clone, "write-tree"))


def texts(edits: Sequence[Edit], applied: Iterable[Edit]) -> dict[str, str | None]:
    """The Python files that the commit changes, with some of its edits."""
    applied, found = list(applied), dict[str, str | None]()
    for file in dict.fromkeys(edit.file for edit in edits):
        own = [edit for edit in applied if edit.file is file]
        is_new = any(edit.is_of_entry for edit in own)
        whole = b"".join(file.new_lines if is_new else file.old_lines)
        for entry in filter(None, (file.old, file.new)):
            found.setdefault(entry.path, None)
        if present := file.new if is_new else file.old:
            found[present.path] = (file.text_with(own) if file.has_two_texts else whole).decode(
                errors="replace"
            )
    return {path: text for path, text in found.items() if path.endswith(".py")}


def outcome(finding: Finding, edits: Sequence[Edit], known: set[str]) -> str:
    """Further hunks are `inseparable` if no part of the named ones can be undone alone, or else innocent."""
    hunks = finding.narrowed.hunks if finding.narrowed else ()
    wanted = {(hunk.path, hunk.line, hunk.lines) for hunk in hunks}
    named = [
        each
        for each in edits
        if (each.file.path, each.new.start + 1 if each.new else each.new.start or 1, len(each.new)) in wanted
    ]
    if not hunks:
        return "none"
    if not any(PLANTED.encode() in line for edit in named for line in edit.added):
        return "innocent"
    if len(hunks) == 1:
        return "right"
    parts = (part for size in range(1, len(named)) for part in combinations(named, size))
    can_part = any(
        faults(texts(edits, (each for each in edits if each not in part))) <= known for part in parts
    )
    return "innocent" if can_part else "inseparable"


def search(folder: Path, edits: Sequence[Edit], known: set[str], sha: str) -> Finding:
    (folder / "known").write_text("\n".join(known))
    command = ["{python}", "-S", "-W", "ignore", str(STAND_IN), str(folder / "known"), *texts(edits, edits)]
    latency = {"unit": "ms", "better": "lower", "pattern": "took ([0-9.]+)", "floor": {"relative": 0.2}}
    suite = {"name": "work", "command": command, "metrics": {"latency": latency}, "counts": False}
    (folder / "suite.yaml").write_text(json.dumps(suite))
    return bisect_range(load(folder / "tracker.yaml"), "*", "latency", f"{sha}^", sha, False, Progress())


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("clone", type=Path)
    parser.add_argument("commits", type=int, nargs="?", default=40)
    parser.add_argument("--ref", default="HEAD")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # about the project's own code
    draw, outcomes = random.Random(options.seed), Counter[str]()
    trials, sizes, noises = list[int](), list[int](), list[float]()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clone, tip = folder / "clone", Repository.open(options.clone).revision(options.ref).sha
        git(folder, "init", "-q", "-b", "main", "clone")
        git(clone, "fetch", "-q", "--update-head-ok", str(options.clone.resolve()), f"{tip}:refs/heads/main")
        venv.create(folder / "bare", symlinks=True)
        own = {"repo": clone, "suites": folder / "suite.yaml", "python": folder / "bare/bin/python"}
        own |= {each: folder / each for each in ("db", "cache", "lock")}
        (folder / "tracker.yaml").write_text(json.dumps(own | {"build_cache_gb": 0.1}, default=str))
        drafts = Drafts(folder / "drafts", Repository(clone), tip)
        for sha in git(clone, "rev-list", "--no-merges", "--min-parents=1", tip).split():
            if len(trials) == options.commits:
                break
            if (planted := plant(clone, drafts, sha, draw)) is None:
                continue
            edits = drafts.edits(f"{planted}^", planted)
            known = faults(texts(edits, ())) | faults(texts(edits, edits))
            finding = search(folder, edits, known, planted)
            if finding.narrowed is None:
                print(f"{sha[:7]}: left out, since the commit itself was not named", flush=True)
                outcomes["left out"] += 1
                continue
            outcomes[result := outcome(finding, edits, known)] += 1
            trials.append(finding.narrowed.trials)
            sizes.append(len(edits))
            [culprit] = finding.culprits
            values = [each.value or 0 for each in finding.trials if each.variant.sha == culprit.parent]
            noises.append(stdev(values) / (culprit.after - culprit.before))
            said = f"{result}, {len(finding.narrowed.hunks)} of {len(edits)} hunks in {trials[-1]} trials"
            print(f"{sha[:7]}: {said} {finding.narrowed.obstacle}", flush=True)
    shares = ", ".join(f"{name} {outcomes[name] / len(trials):.1%}" for name in OUTCOMES)
    print(f"{len(trials)} commits with a median of {median(sizes)} hunks, and at most {max(sizes)}: {shares}")
    print(f"{mean(trials):.1f} trials on average, and at most {max(trials)}; {outcomes['left out']} left out")
    print(f"The standard deviation of a trial was {median(noises):.0%} of the change, in the median commit.")


if __name__ == "__main__":
    main()
