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
from tracker.measure import machine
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
MOST_FILES = 2000  # of YAML, searched for suites


def guess(root: Path, repository: Repository | None, suites: Sequence[str]) -> Guesses:
    here, web = machine.this_machine(), urlsplit(repository.web_address() if repository else "")
    *prefix, owner, name = ["", *web.path.split("/")]
    server, is_github = f"{web.scheme}://{web.netloc}{'/'.join(prefix[1:])}", web.hostname == "github.com"
    is_torch = (root / "torch" / "__init__.py").is_file() and (root / "aten").is_dir()
    found = _suites_in(repository) if repository and not suites else []
    branch = repository.default_branch() if repository else "HEAD"
    project = repository.name() if repository else "PyTorch"
    return Guesses(
        in_git=repository is not None,
        project=project,
        branch="" if branch == "HEAD" else branch,
        is_torch=is_torch,
        build=next((command for file, command in BUILDS.items() if (root / file).exists()), "make"),
        db=_own_database(project),
        suites=tuple(suites or found or (["resnet50", "wdl"] if is_torch else [_free_name(root)])),
        host=here.name,
        hardware=here.testbed(None).fingerprint,
        timezone=_timezone(),
        lang="zh" if (os.environ.get("LC_ALL") or os.environ.get("LANG", "")).startswith("zh") else "en",
        repository=name and f"{owner}/{name}",
        api_url="" if is_github or not name else f"{server}/api/{'v3' if 'github' in web.netloc else 'v1'}",
        site_url=f"https://{owner.lower()}.github.io/{name}" if is_github else "https://HOST/PATH",
    )


def source() -> str:
    """Where pip can find this very tracker, with no password; empty if only on this machine."""
    try:
        origin = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return ""
    url, found = without_password(origin.get("url", "")), ""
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
    """For the first suite. A file of that name which is no suite stays as it is."""
    try:
        if os.path.lexists(root / STARTER):
            cases.load_suite(root / STARTER)
    except TrackerError:
        return f"tracker-{STARTER}"
    return STARTER


def _own_database(project: str) -> str:
    """One database holds one project, and the usual one may be another's already."""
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
