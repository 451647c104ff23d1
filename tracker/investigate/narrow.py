"""From a culprit to its lines: through a merge's commits and a submodule's, and then through the hunks."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from tracker.analysis import bisection, hunks, narrowing
from tracker.domain.edits import SUBMODULE, Edit
from tracker.domain.findings import Finding, Hunk, Narrowed, Obstacle, Stage, Variant
from tracker.investigate import outputs
from tracker.investigate.runner import OutOfBudget, PutOff
from tracker.investigate.search import SUBJECT_LENGTH
from tracker.investigate.trials import STEP_SHARE, Target, TrialLog, kind_of_failure
from tracker.measure.revisions.base import NoRange, Unavailable
from tracker.measure.revisions.drafts import Drafts
from tracker.measure.revisions.git import GitError, Repository

MOST_OF_IT = 0.75  # One commit stands for a merge or a bump if it has this share of the change.
# A finding also travels in a comment.
MOST_HUNKS, MOST_DIFF_LINES, MOST_LINE_LENGTH, MOST_PATCH_BYTES = 12, 12, 120, 8000


def is_due(finding: Finding) -> bool:
    """A wheel has no hunks, and nobody needs those of a gain or of other rounding."""
    if not finding.culprits or finding.sought.is_gain or finding.is_rounding or finding.culprits[0].versions:
        return False
    return finding.narrowed is None or finding.narrowed.goes_on


def has_undo(finding: Finding) -> bool:
    """Whether the search has ended with hunks of which a patch can be made. That uses the same trials."""
    return finding.narrowed is not None and bool(finding.narrowed.undo) and not finding.narrowed.goes_on


def narrow(log: TrialLog, target: Target) -> None:
    """Fill in the finding's `narrowed`, going on from the trials that it holds."""
    culprit = log.finding.culprits[0]
    if (drafts := log.runner.source.drafts(culprit.sha)) is None:
        return
    if log.finding.narrowed is None:
        begun = Narrowed(culprit.sha, culprit.subject[:SUBJECT_LENGTH], culprit.author)
        log.finding = replace(log.finding, narrowed=begun)
    update(log, goes_on=True, obstacle=OutOfBudget.obstacle)  # That is how it stands if the job is killed.
    try:
        _Descent(log, drafts, outputs.at_culprit(log, target)).run()
    except PutOff as why:
        update(log, obstacle=why.obstacle)
    except GitError as error:  # A shallow or a partial clone lacks commits or files.
        log.runner.progress.note(str(error))
        update(log, goes_on=False, obstacle="shallow", made=())
    log.save(log.finding)


def update(log: TrialLog, **fields: Any) -> None:
    assert log.finding.narrowed is not None
    log.finding = replace(log.finding, narrowed=replace(log.finding.narrowed, **fields))


def log_of_drafts(log: TrialLog, drafts: Drafts, is_counted: bool) -> TrialLog:
    """It starts with the trials of the culprit and its parent, and keeps its own in `narrowed`."""
    culprit, narrowed = log.finding.culprits[0], log.finding.narrowed
    assert narrowed is not None
    ends = {Variant(sha): Variant(drafts.of(sha)) for sha in (culprit.parent, culprit.sha)}
    known = [replace(each, variant=ends[each.variant]) for each in log.finding.trials if each.variant in ends]

    def store(own: Finding) -> None:
        made = own.trials[len(known) :]
        update(log, made=made, trials=len(made) if is_counted else narrowed.trials)
        log.save(log.finding)

    return TrialLog(log.runner, Finding(trials=(*known, *narrowed.made)), store)


@dataclass(frozen=True)
class _Step:
    """Two sets of files between which the change lies, and the commit that leads from one to the other."""

    repository: Repository  # the project's, or a submodule's
    commit: str
    parent: str
    old: str
    new: str
    change: float
    submodule: str = ""
    in_project: Callable[[str], str] = lambda draft: draft  # the project's draft that has a submodule's

    def variant(self, draft: str) -> Variant:
        return Variant(self.in_project(draft))


class _Descent:
    def __init__(self, log: TrialLog, drafts: Drafts, target: Target) -> None:
        self.outer, self.drafts, self.culprit = log, drafts, log.finding.culprits[0]
        self.obstacle: Obstacle = ""
        self.log = log_of_drafts(log, drafts, is_counted=True)
        self.whole = abs(self.culprit.after - self.culprit.before) if target.metric else 1
        self.target = replace(target, least=STEP_SHARE * self.whole)
        if target.metric is None and not target.output:
            trials = log.finding.trials_of(target.case.name, None)
            failed = (each for each in trials if each.value and each.variant.sha == self.culprit.sha)
            self.target = replace(self.target, fails_as=frozenset(kind_of_failure(e.reason) for e in failed))

    def run(self) -> None:
        drafts, culprit = self.drafts, self.culprit
        ends = drafts.of(culprit.parent), drafts.of(culprit.sha)
        step = _Step(drafts.repository, culprit.sha, culprit.parent, *ends, self.whole)
        while True:
            self._name(step)
            if inner := self._inside_merge(step):
                step = inner
                continue
            edits = drafts.edits(step.old, step.new)
            answer = self._search_hunks(step, edits)
            self._note(step, edits, answer)
            if not (inner := self._inside_bump(step, edits, answer)):
                break
            step = inner
        update(self.outer, goes_on=False, obstacle=self.obstacle)
        if not has_undo(self.outer.finding):
            update(self.outer, made=())

    def _inside_merge(self, step: _Step) -> _Step | None:
        """Each commit that the merge brought, as it would have landed. One that conflicts is passed over."""
        repository, drafts = step.repository, self.drafts
        merged, onto = [step.parent], step.old
        landed: list[tuple[str, str, str | None]] = []
        for side in (each for each in repository.parents(step.commit) if each != step.parent):
            for commit, parent in repository.commits_apart(side, merged):
                base = repository.merge_base(commit, *merged)
                landed.append((commit, parent, base and drafts.patched(onto, drafts.patch(base, commit))))
            merged.append(side)
            onto = (landed[-1][2] if landed else None) or onto
        if not landed:
            return None
        inner = self._search_commits(step, [*landed, (step.commit, step.parent, step.new)])
        return inner if inner and inner.commit != step.commit else None

    def _inside_bump(self, step: _Step, edits: Sequence[Edit], answer: narrowing.Answer) -> _Step | None:
        file = edits[min(answer.named)].file if len(answer.named) == 1 else None
        if not (file and file.old and file.new and file.old.mode == file.new.mode == SUBMODULE):
            return None
        entry, old, path = file.new, file.old.blob, str(Path(step.submodule, file.path))
        try:
            repository = self._history(path, step, old, entry.blob)
            shas = [each.sha for each in repository.line_between(old, entry.blob)]
        except NoRange as error:
            self.outer.runner.progress.note(str(error))
            self.obstacle = error.obstacle
            return None
        self.drafts.borrow_from(repository)
        drafts = {sha: self.drafts.of(sha) for sha in shas}
        # The two ends are pinned as they were, so that their trials count.
        pins = {drafts[sha]: sha for sha in (old, entry.blob)}

        def in_project(draft: str) -> str:
            pinned = entry._replace(blob=pins.get(draft, draft))
            return step.in_project(self.drafts.with_entries(step.new, [pinned]))

        bump = _Step(repository, "", "", drafts[old], drafts[entry.blob], answer.change, path, in_project)
        if None in self.log.repeat(self.target, bump.variant(bump.old), "search", 1):
            self.obstacle = "unbuildable"
            return None
        commits = [(sha, parent, drafts[sha]) for parent, sha in pairwise(shas)]
        return self._search_commits(bump, commits)

    def _history(self, path: str, step: _Step, *shas: str) -> Repository:
        """The submodule in the user's clone, or else the one that the build has fetched."""

        def roots() -> Iterator[Path]:
            yield self.drafts.repository.root
            with contextlib.suppress(Unavailable):
                yield self.outer.runner.workspace(step.in_project(step.new)).checkout or Path()

        for repository in (Repository(root / path) for root in roots()):
            if (repository.root / ".git").exists() and all(map(repository.find, shas)):
                return repository
        raise NoRange("shallow", f"The submodule {path} lacks the commits of its bump. Fetch them.")

    def _search_commits(self, step: _Step, commits: Sequence[tuple[str, str, str | None]]) -> _Step | None:
        """Each comes with its parent and its draft. It is None unless one has most of the change."""
        chain: dict[str, tuple[str, str] | None] = {step.old: None}
        follows_a_gap = False
        for commit, parent, draft in commits:
            if draft is not None:
                chain.setdefault(draft, None if follows_a_gap else (commit, parent))
                while next(reversed(chain)) != draft:  # It took the commits since then back.
                    chain.popitem()
            follows_a_gap = draft is None
        drafts = {step.variant(draft): draft for draft in chain}
        old, new, change = step.old, step.new, step.change
        if len(drafts) > 2:
            _, found, _, self.obstacle = self.log.bisect(self.target, list(drafts))
            if not found:
                return None
            old, new = drafts[found[0].old], drafts[found[0].new]
            change = abs(found[0].after - found[0].before) if self.target.metric else change
        is_taken_back = self.drafts.patched(step.new, self.drafts.patch(new, old)) == step.new
        if (named := chain[new]) is None or change < MOST_OF_IT * step.change or is_taken_back:
            return None
        return replace(step, commit=named[0], parent=named[1], old=old, new=new, change=change)

    def _search_hunks(self, step: _Step, edits: Sequence[Edit]) -> narrowing.Answer:
        sites = [each.site for each in self.outer.finding.explanations if not step.submodule]
        hints = hunks.hints(edits, sites)
        update(self.outer, of_hunks=len(edits) - len(hints.idle))
        if not edits:
            return narrowing.Answer()
        if len(edits) > 1:
            self.outer.runner.progress.note(f"Searching the {len(edits)} hunks of {step.commit[:7]}.")
        subsets = _Subsets(self.log, self.target, self.drafts, step, edits)
        least, failures = STEP_SHARE * step.change, self.target.is_pass_or_fail
        answer = narrowing.Search(subsets, hints, step.change, least, failures).run()
        update(self.outer, of_hunks=len(edits) - len(hints.idle - answer.named))
        return answer

    def _name(self, step: _Step) -> None:
        subject = step.repository.subject(step.commit)[:SUBJECT_LENGTH]
        named = {"commit": step.commit, "subject": subject, "author": step.repository.author(step.commit)}
        update(self.outer, **named, submodule=step.submodule, hunks=(), of_hunks=0, share=None, undo="")

    def _note(self, step: _Step, edits: Sequence[Edit], answer: narrowing.Answer) -> None:
        self.obstacle = answer.obstacle
        if not 0 < len(answer.named) <= MOST_HUNKS:
            return
        named = tuple(self._hunk(step, edits[number]) for number in sorted(answer.named))
        update(self.outer, hunks=named, share=min(1, answer.change / self.whole))
        # No patch of the project reaches into a submodule, and `git apply` does not move one.
        if not step.submodule and not any(edits[number].file.has_submodule for number in answer.undone):
            kept = (edit for number, edit in enumerate(edits) if number not in answer.undone)
            undo = self.drafts.patch(step.new, self.drafts.with_edits(step.old, kept))
            update(self.outer, undo=as_stored(undo))

    def _hunk(self, step: _Step, edit: Edit) -> Hunk:
        shown, file = [], edit.file
        if file.has_submodule:
            shown = [f"{mark}commit {each.blob}" for mark, each in (("-", file.old), ("+", file.new)) if each]
        for mark, lines in (("-", edit.removed), ("+", edit.added)):
            most = MOST_DIFF_LINES // 2 if edit.removed and edit.added else MOST_DIFF_LINES
            texts = (line.decode(errors="replace").rstrip("\r\n") for line in lines[:most])
            shown += [mark + text[:MOST_LINE_LENGTH] for text in texts]
            if len(lines) > most:
                shown.append(f"{mark}…")
        path = os.fsencode(Path(step.submodule, file.path)).decode(errors="replace")
        line = self.drafts.line_in(step.commit, edit)
        return Hunk(path, line + 1 if edit.new else max(line, 1), len(edit.new), "\n".join(shown))


@dataclass
class _Subsets:
    log: TrialLog
    target: Target
    drafts: Drafts
    step: _Step
    edits: Sequence[Edit]
    _variants: dict[narrowing.Subset, Variant] = field(default_factory=dict)

    def readings(self, chain: Sequence[narrowing.Subset]) -> list[bisection.Reading]:
        return self.log.readings(self.target, list(map(self._variant, chain)))

    def trial(self, subset: narrowing.Subset, stage: Stage) -> None:
        self.log.trial(self.target, self._variant(subset), stage)

    def _variant(self, subset: narrowing.Subset) -> Variant:
        if subset not in self._variants:
            draft = self.drafts.with_edits(self.step.old, (self.edits[number] for number in subset))
            self._variants[subset] = self.step.variant(draft)
        return self._variants[subset]


def as_stored(patch: bytes) -> str:
    """It is empty if the patch is too large to keep, or is not UTF-8."""
    try:
        return patch.decode() if len(patch) <= MOST_PATCH_BYTES else ""
    except UnicodeDecodeError:
        return ""
