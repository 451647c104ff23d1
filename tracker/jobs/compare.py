"""`tracker compare` and `tracker summary`: two commits side by side, from the database or measured now."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain.comparison import Comparison
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.history import History, lookup, releases
from tracker.investigate import pairs
from tracker.jobs import typed_command
from tracker.jobs.parts import Parts
from tracker.jobs.report import templates_for
from tracker.measure.revisions.git import Repository, work_tree_of
from tracker.report import init_files
from tracker.report.comparison import summary


def for_command(settings: Settings, command: Sequence[str]) -> Settings:
    """The settings that measure it as the user would run it here, whatever else they say."""
    root = work_tree_of(settings.repo or Path.cwd())
    if root is None:
        raise TrackerError(
            "A command is compared at two commits. Run this in its git repository, or add --repo."
        )
    suite = typed_command.suite_for(command, root)
    text = init_files.render("command.yaml", suite)
    file = settings.cache / "commands" / hashlib.sha256(text.encode()).hexdigest()[:12] / f"{suite.name}.yaml"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise TrackerError(f"{file}: cannot be written: {error.strerror}. Set `cache`.") from None
    chosen = {"repo": root, "suites": [str(file)], "python": settings.python or suite.python or None}
    return settings.model_copy(update={"untracked": True, **chosen})


def ends(settings: Settings, base: str, head: str | None) -> tuple[str, str]:
    """`BASE...HEAD` stands for the commit at which HEAD left BASE, and HEAD."""
    if head is not None:
        return base, head
    base, dots, head = base.partition("...")
    if not dots or not base:
        raise TrackerError(
            "Name two commits, as BASE HEAD; or as BASE...HEAD, to start from their merge base."
        )
    if settings.repo is None:
        raise TrackerError("BASE...HEAD needs a repository. Add --repo DIR, or `repo: .` to tracker.yaml.")
    repository, head = Repository.open(settings.repo), head or "HEAD"
    if (
        shared := repository.merge_base(repository.revision(head).sha, repository.revision(base).sha)
    ) is None:
        raise TrackerError(f"{base} and {head} share no commit. In Actions, check out with `fetch-depth: 0`.")
    return shared, head


def where_they_parted(settings: Settings, base: str, head: str) -> str:
    """The merge base, if each has commits that the other lacks."""
    repository = Repository.open(settings.repo) if settings.repo else None
    shas = list(filter(None, map(repository.find, (base, head)))) if repository else []
    shared = repository.merge_base(*shas) if repository and len(shas) == 2 else None
    return shared if shared and shared not in shas else ""


def from_database(
    settings: Settings, base: str, head: str, only: Sequence[str], testbeds: tuple[str, str] | None
) -> lookup.TwoCommits:
    with History.read(settings) as history:
        two = lookup.two_commits(history, base, head, only)
    return lookup.across_testbeds(two, *testbeds) if testbeds else two


def measure(settings: Settings, base: str, head: str, only: Sequence[str], progress: Progress) -> Comparison:
    parts = Parts(settings, progress)
    old, new = parts.source.resolve(base), parts.source.resolve(head)
    with parts.holding_machine(), parts.runner(parts.builder) as runner:
        found = pairs.measure_in_turns(
            runner, old, new, only, parts.testbed, settings.repo_url or new.repo_url
        )
    return replace(found, merge_base=where_they_parted(settings, base, head))


def of_suites(found: Comparison, chosen: Settings, usual: Settings) -> Comparison:
    """A comparison of some of the suites that the settings name is only a part too."""
    if "suites" not in usual.model_fields_set or set(usual.suites) <= set(chosen.suites):
        return found
    return replace(found, part=(*found.part, *(Path(suite).name for suite in chosen.suites)))


def summarise(settings: Settings, old: str, new: str, only: Sequence[str], branch: str | None) -> str:
    with History.read(settings) as history:
        found = releases.summary(history.of_branch(branch), old, new, only)
        return summary.render(found, templates_for(settings))
