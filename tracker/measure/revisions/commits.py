"""What is under test: a commit of a repository, or the installed torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from tracker import __version__
from tracker.config.settings import Settings
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.domain.results import BuildFailure, Case, Revision, Run, Testbed
from tracker.errors import TrackerError
from tracker.jobs.plan import load_plans, workspace_for
from tracker.measure import machine
from tracker.measure.revisions.checkout import Checkout
from tracker.measure.revisions.git import Repository
from tracker.measure.revisions.workspace import Workspace
from tracker.store import recording

TORCH_URL = "https://github.com/pytorch/pytorch"


@dataclass(frozen=True)
class Subject:
    revision: Revision
    project: str
    branch: str
    workspace: Workspace
    tracked: bool = True
    is_tip: bool | None = None
    checkout: Checkout | None = None
    failure: BuildFailure | None = None  # of the set-up command


@dataclass(frozen=True)
class Built:
    environment: dict[str, str]
    failure: BuildFailure | None
    why_not: dict[Case, str]  # for the cases that it cannot run


def run_of(subject: Subject, night: date, testbed: Testbed) -> Run:
    run = Run(night, subject.revision, testbed, subject.project, subject.branch, subject.tracked, __version__)
    return replace(run, measured_at=recording.now(), is_tip=subject.is_tip)


def make_ready(
    subject: Subject,
    plans: Sequence[CasePlan],
    here: machine.Machine,
    settings: Settings,
    log: Path,
    progress: Progress,
) -> Built:
    """Build it, and see what it can run."""
    workspace = subject.workspace
    failure = build(subject, settings, log, progress)
    software = machine.Software() if failure else machine.probe(workspace.python, workspace.env, plans, here)
    failure = failure or (BuildFailure(software.error, "") if software.error else None)
    data = ", ".join(f"{name}: {folder.name}" for name, folder in settings.data.items())
    environment = {**software.versions, **here.environment(), **({"data": data} if data else {})}
    why_not = {plan.case: machine.why_not(plan, here, software, workspace.env) for plan in plans}
    return Built(environment, failure, {case: reason for case, reason in why_not.items() if reason})


def plans_of(subject: Subject, settings: Settings, only: Sequence[str], progress: Progress) -> list[CasePlan]:
    root = subject.checkout.repository.root if subject.checkout else None
    return load_plans(settings, only, root, subject.workspace.checkout, progress)


def find(
    settings: Settings,
    setup_log: Path,
    is_interrupted: Callable[[Revision], bool],
    progress: Progress,
    once_tracked: Sequence[str] = (),
) -> Subject:
    """`once_tracked` are the commits that have been measured on the tracked branch."""
    if settings.repo is None and (settings.ref != "HEAD" or settings.build):
        what = "`build`" if settings.build else f"--ref {settings.ref}"
        raise TrackerError(f"{what} needs a repository. Add --repo DIR, or `repo: .` to tracker.yaml.")
    try:
        settings.cache.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TrackerError(f"{settings.cache}: cannot be created: {error.strerror}. Set `cache`.") from None
    subject = _commit(settings, settings.repo, once_tracked, progress) if settings.repo else _torch(settings)
    # Upgrading torch now would leave an interrupted night without its commit.
    if settings.setup and (settings.repo or not is_interrupted(subject.revision)):
        progress.note(f"Setting up (log: {setup_log}).")
        failure = replace(subject.workspace, checkout=None).run(
            settings.setup, setup_log, settings.build_timeout_s
        )
        subject = replace(subject if settings.repo else _torch(settings), failure=failure)
    if not subject.revision.sha:
        if not subject.failure:
            raise TrackerError(
                f"{subject.workspace.python} does not run or has no torch, so there is nothing to measure. "
                "Check `python` in tracker.yaml, or name a repository with --repo."
            )
        return replace(subject, revision=Revision("unknown"))
    return subject


def build(subject: Subject, settings: Settings, log: Path, progress: Progress) -> BuildFailure | None:
    checkout = subject.checkout
    if subject.failure or checkout is None:
        return subject.failure
    failure = None if checkout.is_built else _build(subject, checkout, settings, log, progress)
    if not failure:
        checkout.make_room(settings.build_cache_gb * 1e9)
    return failure


def _build(
    subject: Subject, checkout: Checkout, settings: Settings, log: Path, progress: Progress
) -> BuildFailure | None:
    packages = subject.workspace.packages_stamp()
    commands = [settings.build] if settings.build else []
    if (checkout.path / ".gitmodules").exists():
        commands.insert(0, ("git", "submodule", "update", "--init", "--recursive"))
    if commands:
        progress.note(f"Building {subject.revision.sha[:7]} (log: {log}).")
    for command in commands:
        if failure := subject.workspace.run(command, log, settings.build_timeout_s):
            return failure
    checkout.mark_built(_is_shared(settings, packages != subject.workspace.packages_stamp()))
    return None


def _is_shared(settings: Settings, has_installed: bool) -> bool:
    """Whether the build seems to leave something outside its checkout, which the next one overwrites."""
    if settings.shared_build is not None or not settings.build:
        return bool(settings.shared_build)
    words, has_own_python = repr((settings.build, settings.env)), "{checkout}" in (settings.python or "")
    return "{cache}" in words or (not has_own_python and (has_installed or "install" in words))


def _commit(settings: Settings, folder: Path, once_tracked: Sequence[str], progress: Progress) -> Subject:
    repository = Repository.open(folder)
    revision = repository.revision(settings.ref)
    revision = replace(revision, repo_url=settings.repo_url or revision.repo_url)
    branch = repository.tracked_branch(settings.branch)
    tracked = repository.is_on(revision.sha, branch, once_tracked)
    if settings.ref == "HEAD" and repository.has_edits():
        progress.note(f"Uncommitted changes in {repository.root} are not measured; {revision.sha[:7]} is.")
    checkout = Checkout(
        settings.cache,
        repository,
        revision.sha,
        (settings.build, settings.python, settings.env, settings.shared_build),
    )
    if not checkout.is_built:
        checkout.refresh()
    return Subject(
        revision=revision,
        project=settings.project or repository.name(),
        branch=branch if tracked else repository.branch_of(settings.ref, revision.sha, branch),
        workspace=workspace_for(settings, checkout.path),
        tracked=tracked,
        is_tip=repository.is_tip(revision.sha, branch),
        checkout=checkout,
    )


def _torch(settings: Settings) -> Subject:
    """Its revision's SHA is empty where there is no torch."""
    workspace = workspace_for(settings, None)
    software = machine.probe(workspace.python, workspace.env, (), machine.this_machine())
    version = software.versions.get("torch", "")
    revision = Revision(
        software.torch_commit or version, f"torch {version}", None, settings.repo_url or TORCH_URL
    )
    return Subject(revision, settings.project or "PyTorch", settings.branch or "main", workspace)
