"""`tracker init`: set a repository up, without changing any file that is there."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

from tracker.config import cases, json_schema
from tracker.config.settings import FILE_NAMES
from tracker.errors import TrackerError
from tracker.jobs import python_under_test, typed_command
from tracker.jobs.init import guessing
from tracker.measure.revisions.git import Repository, work_tree_of
from tracker.report import init_files, workflows

WORKFLOWS = Path(".github/workflows")
USUAL_WORKFLOWS = ("nightly", "respond", "watch")
NIGHTS = {"nightly", "sharded", "fleet"}  # A repository has one of these.


@dataclass(frozen=True)
class Outcome:
    root: Path
    written: list[Path]  # from the root
    kept: list[Path]
    next_steps: list[str]


def initialise(
    suites: Sequence[str],
    source: str | None,
    command: Sequence[str] = (),
    wanted: Sequence[str] = (),
    sync: bool = False,
) -> Outcome:
    """`wanted` names the shipped workflows to write, if they are not the usual ones."""
    if len(nights := sorted(NIGHTS & set(wanted))) > 1:
        raise TrackerError(
            f"The workflow `{nights[1]}` takes the place of `{nights[0]}`. Name one of the two."
        )
    if source is not None and not guessing.SOURCE.fullmatch(source):
        raise TrackerError(
            "--source must be git+https://HOST/OWNER/REPOSITORY[@COMMIT], with no password in it."
        )
    work_tree = work_tree_of(Path.cwd())
    root = work_tree or Path.cwd()
    repository = Repository(work_tree) if work_tree else None
    named = [_named_from(root, suite) for suite in suites]
    files = {}
    if command:
        own = typed_command.suite_for(command, root)
        text = init_files.render("command.yaml", own)
        files[own_file := _suite_path(root, own.name, text)] = text
        guesses = guessing.guess(root, repository, [*named, str(own_file)])
        guesses = replace(guesses, python=own.python, untracked=True)
    else:
        guesses = guessing.guess(root, repository, named)
        if not set(guesses.suites) <= set(cases.built_in_suites()):
            # A runner's shell, or cron's, would not find it.
            guesses = replace(guesses, python=python_under_test.of_the_team())
    install_from = source or guessing.source()
    settings = next((Path(name) for name in FILE_NAMES if os.path.lexists(root / name)), Path(FILE_NAMES[0]))
    is_synced = _is_synced(root / settings)
    why_sync = "" if sync or is_synced else guessing.why_nothing_is_kept(root / WORKFLOWS)
    if sync and not guesses.has_origin:
        raise TrackerError("--sync keeps the database in `origin`. Add it: git remote add origin URL")
    guesses = replace(guesses, sync=guesses.has_origin and bool(sync or why_sync))
    files = {settings: init_files.render("tracker.yaml", guesses), **files}
    first = guesses.suites[0]
    is_new = not (root / settings).exists() and not (root / first).exists()
    if first.endswith(guessing.STARTER) and is_new and not command:
        files[Path(first)] = init_files.render(guessing.STARTER, guesses)
    server = guesses.server or "github.com"
    if may_push := guesses.sync or is_synced:  # Its shards need no files to travel in.
        wanted = ["fleet" if name == "sharded" else name for name in wanted]
    chosen = {
        _workflow_path(root, name): workflows.text(name, install_from, server, may_push)
        for name in wanted or USUAL_WORKFLOWS
    }
    files |= chosen
    workflow = next(iter(chosen))
    files |= {
        Path(init_files.SCHEMAS, f"{name}.schema.json"): json_schema.text(name) for name in json_schema.MODELS
    }
    kept = [path for path in files if os.path.lexists(root / path)]
    written = [path for path in files if path not in kept]
    _write(root, {path: files[path] for path in written})

    steps = []
    if root != Path.cwd().resolve():
        steps.append(f"cd {root}")
    if command and settings in kept and own_file in written:
        steps.append(f"Add {own_file} to `suites` in {settings}.")
    if suites and settings in kept:
        steps.append(f"--suite was not applied: set `suites` in {settings}.")
    if source and workflow in kept:
        steps.append(f"--source was not applied: delete {workflow}, and run this again.")
    if guesses.sync:
        steps += _about_sync(
            why_sync, settings if settings in kept and not is_synced else None, workflow in kept
        )
    if not repository:
        steps.append(f"To track commits of your own, run `git init` and add `repo: .` to {settings}.")
    if Path(first) in written and not command:
        steps.append(f"Put your own benchmark into {first}. It works as it is, on a toy.")
    if repository and written:
        steps.append("Commit these files: a night measures a commit, not the working tree.")
    target = guesses.repository if settings in written else "`github.repository`"
    steps += _how_to_run(settings, workflow, target)
    if not install_from and workflow in written:
        steps.append(
            "Set the repository variable TRACKER_SOURCE to git+URL of the tracker; the workflow needs it."
        )
    if (action := workflows.action_name(install_from, server)) and workflow in written:
        steps.append(f"If {action} is private, let this repository use it: its Settings > Actions > Access.")
    return Outcome(root, written, kept, steps)


def _is_synced(settings: Path) -> bool:
    return settings.is_file() and bool(re.search(rb"(?m)^sync:", settings.read_bytes()))


def _about_sync(why: str, unchanged_settings: Path | None, has_old_workflow: bool) -> list[str]:
    steps = [f"The database is to be kept in `origin`, since {why}."] if why else []
    if unchanged_settings:
        steps.append(f"Add `sync: origin` to {unchanged_settings}.")
    if has_old_workflow:
        steps.append("Give the workflows' jobs `contents: write`, so that they may push the database.")
    return steps


def _how_to_run(settings: Path, workflow: Path, target: str) -> list[str]:
    """`target` names the repository that reports are posted to. It is empty if none is known."""
    if target:
        posting = f"With GITHUB_TOKEN set, `tracker nightly --post` also posts it to {target}."
    else:
        posting = f"To post it, set `github.repository` in {settings} and GITHUB_TOKEN, and add --post."
    return [
        "`tracker nightly` measures and prints the report; `tracker doctor` checks the set-up.",
        posting,
        f"To run every night, register this machine as a self-hosted runner, and push {workflow}.",
    ]


def _named_from(root: Path, suite: str) -> str:
    """Check that the suite loads, and return the name that the settings in `root` need for it."""
    path = cases.find_suite(suite)
    cases.load_suite(path, suite)
    return os.path.relpath(path, root) if Path(suite).is_file() else suite


def _suite_path(root: Path, name: str, text: str) -> Path:
    """The first that is free, or that holds this very suite."""
    numbered = (f"tracker-{name}-{number}.yaml" for number in count(2))
    paths = map(Path, chain([guessing.STARTER, f"tracker-{name}.yaml"], numbered))
    return next(
        path
        for path in paths
        if not os.path.lexists(root / path)
        or ((root / path).is_file() and (root / path).read_bytes() == text.encode())
    )


def _workflow_path(root: Path, name: str) -> Path:
    """The night's is nightly.yml, unless the repository has one of its own, as many do."""
    if name not in NIGHTS:
        return WORKFLOWS / f"tracker-{name}.yml"
    usual = WORKFLOWS / "nightly.yml"
    is_taken = (root / usual).is_file() and b"vars.TRACKER_" not in (root / usual).read_bytes()
    return WORKFLOWS / "tracker-nightly.yml" if is_taken else usual


def _write(root: Path, files: dict[Path, str]) -> None:
    """Write all of the files. If one cannot be written, remove those that were."""
    made = []
    try:
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            with (root / path).open("x", encoding="utf-8") as file:
                made.append(root / path)
                file.write(text)
    except OSError as error:
        for path in made:
            path.unlink()
        raise TrackerError(
            f"{error.filename or root}: cannot be written: {error.strerror}. Mend that, and run it again."
        ) from None
