"""What git, the machine and the installation say about the settings that a new user would want."""

import json
import os
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit
from zoneinfo import available_timezones

import tzlocal

from tracker.config import cases
from tracker.config.settings import Settings
from tracker.errors import TrackerError
from tracker.measure import ci_job, machine
from tracker.measure.revisions.git import Repository, without_password, work_tree_of
from tracker.report.init_files import Guesses
from tracker.store import reading
from tracker.store.database import Database
from tracker.text.textfile import read_text

DISTRIBUTION = "dlperf-tracker"
SOURCE = re.compile(
    r"git\+((https?://|ssh://(git@)?)[\w.-]+(:\d+)?|file://)/[\w./~%+-]+(@[\w./+-]+)?(#subdirectory=[\w./-]+)?"
)
STARTER = "suite.yaml"
BUILDS = {
    "CMakeLists.txt": "cmake -B build && cmake --build build",
    "Cargo.toml": "cargo build --release",
    "setup.py": "{python} setup.py build_ext --inplace",
}
# The usual names of the runners that Actions Runner Controller, and others like it, make for one job
_PASSING_RUNNER = re.compile(r"(?m)^ *runs-on:[^#\n]*?([\w.-]*\b(arc|k8s|ephemeral|scale-?set)\b[\w.-]*)")
MOST_FILES = 2000  # how many YAML files are searched for suites


def guess(root: Path, repository: Repository | None, suites: Sequence[str]) -> Guesses:
    here = machine.this_machine()
    web = urlsplit(repository.web_address() if repository else "")
    # A server may lie under a path of its own, as in https://HOST/gitea/OWNER/NAME.
    *prefix, owner, name = ["", *web.path.split("/")]
    server = f"{web.scheme}://{web.netloc}{'/'.join(prefix[1:])}"
    is_github = web.hostname == "github.com"
    api_url = ""
    if name and not is_github:
        version = "v3" if "github" in web.netloc else "v1"  # GitHub Enterprise Server, or else Gitea
        api_url = f"{server}/api/{version}"
    is_torch = (root / "torch" / "__init__.py").is_file() and (root / "aten").is_dir()
    if not suites and repository:
        suites = _suites_in(repository)
    if not suites:
        suites = ["resnet50", "wdl"] if is_torch else [_free_name(root)]
    branch = repository.default_branch() if repository else "HEAD"
    project = repository.name() if repository else "PyTorch"
    return Guesses(
        in_git=repository is not None,
        project=project,
        branch="" if branch == "HEAD" else branch,
        is_torch=is_torch,
        build=next((command for file, command in BUILDS.items() if (root / file).exists()), "make"),
        db=_own_database(project),
        suites=tuple(suites),
        host=here.name,
        hardware=here.testbed(None).fingerprint,
        timezone=_timezone(),
        lang="zh" if (os.environ.get("LC_ALL") or os.environ.get("LANG", "")).startswith("zh") else "en",
        repository=f"{owner}/{name}" if name else "",
        has_origin=bool(repository and repository.has_origin()),
        server=web.hostname or "",
        api_url=api_url,
        site_url=f"https://{owner.lower()}.github.io/{name}" if is_github else "https://HOST/PATH",
    )


def why_nothing_is_kept(workflows: Path) -> str:
    """What shows that the nights will run on a runner that keeps nothing. It is empty if nothing does."""
    if why := ci_job.why_nothing_is_kept():
        return f"this runner keeps nothing: {why}"
    for path in sorted(workflows.glob("*.y*ml")):
        if path.is_file() and (label := _PASSING_RUNNER.search(path.read_bytes().decode(errors="replace"))):
            return f"{path.name} runs on '{label[1]}', which keeps nothing"
    return ""


def source() -> str:
    """The address, with no password, from which pip can install this tracker. Empty if there is none."""
    try:
        origin = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return ""
    url = without_password(origin.get("url", ""))
    found = ""
    commit = origin.get("vcs_info", {}).get("commit_id")
    if not url.startswith("file:"):
        found = f"git+{url}@{commit}" if commit else ""
    elif clone := work_tree_of(Path(unquote(urlsplit(url).path))):
        repository = Repository(clone)
        if repository.web_address() and (clone / "tracker" / "bundled.py").exists():
            found = f"git+{repository.web_address()}@{commit or repository.find('HEAD')}"
    return found if SOURCE.fullmatch(found) else ""


def _suites_in(repository: Repository) -> list[str]:
    found = []
    for path in repository.files("*.yaml", "*.yml")[:MOST_FILES]:
        try:
            if re.search(r"\b(command|workload)\b", read_text(path, limit_mib=1)) and cases.load_suite(path):
                found.append(str(path.relative_to(repository.root)))
        except (TrackerError, OSError):
            continue  # some other program's file
    return found


def _free_name(root: Path) -> str:
    """A file name for the first suite: the usual one, unless a file that is no suite already has it."""
    try:
        if os.path.lexists(root / STARTER):
            cases.load_suite(root / STARTER)
    except TrackerError:
        return f"tracker-{STARTER}"
    return STARTER


def _own_database(project: str) -> str:
    """A path for the database if the usual one already holds another project; otherwise empty."""
    usual = Path(Settings().db)
    try:
        with Database.open(str(usual), migrate=False) as database:
            is_new = database.examine() is None
            with database.read() as connection:
                if is_new or reading.latest_names(connection)[0] in ("", project):
                    return ""
    except TrackerError:
        pass
    own = usual.with_name(re.sub(r"[^\w.-]", "-", project) + "-results.db")
    return f"~/{own.relative_to(Path.home())}" if own.is_relative_to(Path.home()) else str(own)


def _timezone() -> str:
    """A zone that has no name, such as one that TZ spells out as an offset, cannot go into the settings."""
    try:
        name = tzlocal.reload_localzone().key
    except (KeyError, ValueError):
        return "UTC"
    return name if name in available_timezones() and name != "Etc/UTC" else "UTC"
