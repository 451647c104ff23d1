"""The text of the settings and the suite that `tracker init` writes."""

import json
from dataclasses import asdict, dataclass

import jinja2

from tracker import bundled

SCHEMAS = ".tracker"


@dataclass(frozen=True)
class Guesses:
    """What `tracker init` found out about the project. A string is empty if nothing was found."""

    in_git: bool
    project: str
    branch: str
    is_torch: bool
    build: str  # only suggested
    db: str
    suites: tuple[str, ...]
    host: str
    hardware: str
    timezone: str
    lang: str
    repository: str
    has_origin: bool
    server: str  # the host of `origin`
    api_url: str
    site_url: str
    sync: bool = False
    python: str = ""
    untracked: bool = False  # It is set for a command that the user has run in this working tree.


@dataclass(frozen=True)
class CommandSuite:
    """A suite for one command. Its texts are templates, as a suite holds them."""

    name: str
    words: tuple[str, ...]
    folder: str
    env: dict[str, str]
    python: str  # the one that the user's shell would start; empty if it has none


def render(name: str, values: Guesses | CommandSuite) -> str:
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled.TEMPLATES / "init"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    jinja.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)  # JSON's strings are YAML's
    return jinja.get_template(f"{name}.j2").render(asdict(values), schemas=SCHEMAS).rstrip("\n") + "\n"
