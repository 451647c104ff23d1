"""Settings: flags, then the environment, then `tracker.yaml`, then defaults."""

import os
import re
from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

import platformdirs
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    PrivateAttr,
    ValidationError,
    WithJsonSchema,
)

from tracker.config import yaml_lines
from tracker.config.suite import FloorSpec
from tracker.config.validation import (
    WORD,
    Env,
    Model,
    Name,
    OneOrMore,
    OrElse,
    Whole,
    check_placeholders,
    explain,
    lower_case,
    validate,
)
from tracker.domain.plans import Command
from tracker.domain.rules import AnalysisSettings, Floor, Trigger
from tracker.errors import TrackerError, suggest

GITHUB_API = "https://api.github.com"
FILE_NAMES = ("tracker.yaml", "tracker.yml")
LANGUAGES = ("en", "zh")
DEFAULT_TITLE = "{month}_{project}_All_Models_Test_Report_On_{branch}"

ENVIRONMENT = {
    "TRACKER_DB": ("db",),
    "TRACKER_SYNC": ("sync",),
    "TRACKER_CACHE": ("cache",),
    "TRACKER_LOCK": ("lock",),
    "TRACKER_PROJECT": ("project",),
    "TRACKER_BRANCH": ("branch",),
    "TRACKER_TESTBED": ("testbed",),
    "TRACKER_TIMEZONE": ("timezone",),
    "TRACKER_TIME_LIMIT_S": ("time_limit_s",),
    "TRACKER_LANG": ("lang",),
    "TRACKER_PYTHON": ("python",),
    "TRACKER_TORCH": ("torch",),
    "TRACKER_TORCH_INDEX": ("torch_index",),
    "TRACKER_SITE_URL": ("site_url",),
    "TRACKER_AUTHOR": ("github", "author"),
    "GITHUB_REPOSITORY": ("github", "repository"),
    "GITHUB_API_URL": ("github", "api_url"),
}


def _command(raw: Any) -> Command:
    if isinstance(raw, str):
        return str(raw)
    if isinstance(raw, list | tuple) and raw and all(isinstance(word, str) for word in raw):
        return tuple(map(str, raw))
    raise ValueError("must be a shell script, or a list of a program and its arguments, each in quotes.")


def _timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"'{name}' is not a time zone. {suggest(name, available_timezones())}") from None
    return name


def _repository(name: str) -> str:
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", name):
        raise ValueError("must be OWNER/NAME, such as octo-org/models.")
    return name


def _web_address(url: str) -> str:
    if not re.fullmatch(r"https?://[\w.\[\]:-]+(/[\w./~%+-]*)?", url):
        raise ValueError("must be an http:// or https:// address with no password in it.")
    return url.rstrip("/")


def _remote(text: str) -> str:
    if text.startswith("-") or "::" in text.partition("/")[0]:
        raise ValueError("must be the name of a git remote, such as origin, or its address.")
    return text


def _final_names(aliases: dict[str, str]) -> dict[str, str]:
    """Map each old name to the newest, since a case may have been renamed more than once."""
    final = {}
    for old in aliases:
        chain = [old]
        while chain[-1] in aliases:
            if aliases[chain[-1]] in chain:
                raise ValueError(f"'{old}' leads round in a circle. Write each as OLD_NAME: NEW_NAME.")
            chain.append(aliases[chain[-1]])
        final[old] = chain[-1]
    return final


def _owner(name: str) -> str:
    if not re.fullmatch(r"@?[A-Za-z0-9][\w-]*(/[\w.-]+)?", name):
        raise ValueError("must be a GitHub user, or ORGANISATION/TEAM.")
    return name


def _for_all_cases(raw: Any) -> Any:
    return raw if isinstance(raw, dict) else {"*": raw}


Owner = Annotated[str, AfterValidator(_owner)]
Owners = Annotated[
    dict[str, OneOrMore[Owner]],
    BeforeValidator(_for_all_cases),
    OrElse(lambda usual: usual["additionalProperties"]),
]
WebAddress = Annotated[str, AfterValidator(_web_address)]
Script = Annotated[
    Command, PlainValidator(_command), WithJsonSchema({"type": ["string", "array"], "items": WORD})
]


class GitHubSettings(Model):
    repository: Annotated[str, AfterValidator(_repository)] | None = None
    api_url: WebAddress = GITHUB_API
    author: Name | None = None
    issue_title: Name = DEFAULT_TITLE
    labels: OneOrMore[Name] = Field(default_factory=list)
    mention_author: bool = False
    allow_forks: bool = False
    max_wait_s: float = Field(default=120, ge=0)


class SlurmSettings(Model):
    options: OneOrMore[Name] = Field(default_factory=list)
    gpus_per_node: Whole = Field(default=0, ge=0)
    queue_timeout_s: float = Field(default=6 * 3600, gt=0)


class Settings(Model):
    project: Name | None = None
    repo: Path | None = None
    repo_url: WebAddress | None = None
    ref: Name = "HEAD"
    branch: Name | None = None
    setup: Script | None = None
    build: Script | None = None
    untracked: bool = False
    build_timeout_s: float = Field(default=4 * 3600, gt=0)
    shared_build: bool | None = None
    build_cache_gb: float = Field(default=50, ge=0)
    night_budget_s: float | None = Field(default=None, gt=0)
    time_limit_s: float | None = Field(default=None, gt=0, le=365 * 86400)
    search_budget_s: float = Field(default=2 * 3600, ge=0)
    benchmark_files: OneOrMore[Name] = Field(default_factory=list)
    bisect_packages: bool = True
    pip_options: OneOrMore[Name] = Field(default_factory=list)
    python: Name | None = None
    torch: Name | None = None
    torch_index: Name | None = None
    env: Env = Field(default_factory=dict)
    pass_env: OneOrMore[Name] = Field(default_factory=list)
    suites: OneOrMore[Name] = Field(default_factory=lambda: ["resnet50", "wdl"], min_length=1)
    aliases: Annotated[dict[str, Name], AfterValidator(_final_names)] = Field(default_factory=dict)
    data: dict[str, Path] = Field(default_factory=dict)
    db: Name = Field(default_factory=lambda: str(data_folder() / "tracker.db"))
    sync: Annotated[Name, AfterValidator(_remote)] | None = None
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("tracker"))
    lock: Path = Path("/tmp/tracker-measuring.lock")  # not TMPDIR: every user of the box must agree on it
    launcher: Annotated[Literal["local", "slurm"], BeforeValidator(lower_case)] = "local"
    slurm: SlurmSettings = Field(default_factory=SlurmSettings)
    busy_wait_s: float = Field(default=600, ge=0)
    disturbed_repeats: Whole = Field(default=2, ge=0)
    shared_gpu: bool = False
    train_budget_s: float = Field(default=10 * 3600, gt=0)
    testbed: Name | None = None
    timezone: Annotated[str, AfterValidator(_timezone)] = "UTC"
    lang: Annotated[Literal["en", "zh"], BeforeValidator(lower_case)] = "en"
    floors: dict[str, FloorSpec] = Field(default_factory=dict)
    case_floors: dict[str, dict[str, FloorSpec]] = Field(default_factory=dict)
    owners: Owners = Field(default_factory=dict)
    fail_on: OneOrMore[Trigger] = Field(default=["regression", "new_failure", "no_results"])
    templates: Path | None = None
    site_url: WebAddress | None = None
    github: GitHubSettings = Field(default_factory=GitHubSettings)

    _file: Path | None = PrivateAttr(default=None)

    @property
    def has_file(self) -> bool:
        """Whether a settings file was read. Without one, the database's own floors and aliases hold."""
        return self._file is not None

    @property
    def folder(self) -> Path:
        """That of the settings file, or else the current one."""
        return self._file.absolute().parent if self._file else Path.cwd()

    def for_analysis(self) -> AnalysisSettings:
        def values(specs: Mapping[str, FloorSpec]) -> dict[str, Floor]:
            return {metric: spec.value() for metric, spec in specs.items()}

        by_case = {pattern: values(specs) for pattern, specs in self.case_floors.items()}
        return AnalysisSettings(values(self.floors), self.aliases, by_case)

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezone)).date()


def data_folder() -> Path:
    return platformdirs.user_data_path("tracker")


def load(config: Path | None = None, **flags: object) -> Settings:
    """The settings in force. A flag that was not given is passed as None."""
    values = _from_file(config)
    origins: dict[yaml_lines.KeyPath, str] = {}  # the variable or flag that gave a value, for errors
    given: dict[str, Any] = {"github": {}}
    for variable, place in ENVIRONMENT.items():
        if text := os.environ.get(variable):
            section = given["github"] if place[0] == "github" else given
            section[place[-1]] = text
            origins[place] = variable
    for key, value in flags.items():
        if value is not None:
            given[key] = value
            origins[(key,)] = f"--{key}"
    given["github"] = values.get("github", {}) | given["github"]
    try:
        settings = Settings.model_validate(values | _anchored(given, Path.cwd()))
    except ValidationError as error:
        place_of_error, message = explain(error.errors()[0])
        raise TrackerError(f"{origins.get(place_of_error, place_of_error[0])}: {message}") from None
    settings._file = file_in_use(config)
    # A backup, a shard or a server that the command line names is not the database in the remote.
    if flags.get("db") and ("://" in settings.db or os.path.lexists(settings.db)):
        return settings.model_copy(update={"sync": None})
    return settings


def file_in_use(config: Path | None) -> Path | None:
    if config is None and os.environ.get("TRACKER_CONFIG"):
        config = Path(os.environ["TRACKER_CONFIG"])
    return config or next((path for path in map(Path, FILE_NAMES) if path.exists()), None)


def _from_file(config: Path | None) -> dict[str, Any]:
    if (config := file_in_use(config)) is None:
        return {}
    document = yaml_lines.load(config)
    settings = validate(Settings, document)
    _check_templates(document, settings)
    values = {key: getattr(settings, key) for key in settings.model_fields_set}
    values["github"] = settings.github.model_dump(exclude_unset=True)
    return _anchored(values, config.resolve().parent)


def _check_templates(document: yaml_lines.Document, settings: Settings) -> None:
    for key, command in (("setup", settings.setup), ("build", settings.build)):
        known = {"python", "host_python", "cache"}
        if key == "build":
            known.add("checkout")
        words = (command,) if isinstance(command, str) else command
        for word in words or ():
            check_placeholders(document, (key,), word, known)
    check_placeholders(document, ("python",), settings.python or "", {"checkout", "cache"})
    for name, value in settings.env.items():
        check_placeholders(document, ("env", name), value, {"checkout", "cache"})
    title = settings.github.issue_title
    check_placeholders(document, ("github", "issue_title"), title, {"month", "project", "branch"})


def _anchored(values: Mapping[str, Any], base: Path) -> dict[str, Any]:
    """Make paths absolute, since trials run in other folders."""

    def anchor(path: object) -> Path:
        return base / os.path.expanduser(str(path))  # noqa: PTH111 (Path's raises for an unknown user)

    result = dict(values)
    for key in {"repo", "cache", "lock", "templates"} & result.keys():
        result[key] = anchor(result[key])
    if "data" in result:
        result["data"] = {name: anchor(folder) for name, folder in result["data"].items()}
    if result.get("db") and "://" not in result["db"]:
        result["db"] = str(anchor(result["db"]))
    if "/" in (result.get("sync") or "") and ":" not in result["sync"]:
        result["sync"] = str(anchor(result["sync"]))
    if "/" in result.get("python", "") and not result["python"].startswith("{"):
        result["python"] = str(anchor(result["python"]))
    if "suites" in result:
        result["suites"] = [
            str(anchor(suite)) if anchor(suite).is_file() else suite for suite in result["suites"]
        ]
    return result
