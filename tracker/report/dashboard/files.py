"""Every file of the dashboard, by its path."""

import re
from collections.abc import Iterable, Iterator
from importlib import metadata

import jinja2
import orjson
from plotly.offline import get_plotlyjs  # type: ignore[import-untyped]

from tracker import bundled
from tracker.report.phrases import Phrases

PAGE = "index.html"
FOLDER = "tracker-files"
SIGNATURE = '<meta name="generator" content="dlperf-tracker">'
OURS = re.compile(r"[0-9a-f]{8}|plotly-.*\.js")  # in that folder

# These are joined into one program in this order. A script may call any other's functions, but while it loads
# it may read only the constants of the scripts before it.
SCRIPTS = (
    "dom.js",
    "data.js",
    "night.js",
    "words.js",
    "figures.js",
    "routes.js",
    "charts.js",
    "series.js",
    "sparklines.js",
    "incidents.js",
    "grid.js",
    "overview.js",
    "case.js",
    "search.js",
    "finding.js",
    "evidence.js",
    "comparison.js",
    "compare.js",
    "app.js",
)

_SOURCES = bundled.TEMPLATES / "site"


def render(
    data: Iterable[tuple[str, object]], build: str, project: str, say: Phrases
) -> Iterator[tuple[str, bytes]]:
    """Yields each file's path and content, the page last.

    The page's files lie in a folder named for the build, so that a page from a browser's cache never meets
    newer data. The charting library lies outside that folder, because it is large and seldom changes.
    """
    charts = f"{FOLDER}/plotly-{metadata.version('plotly')}.min.js"
    yield charts, get_plotlyjs().encode()
    own = f"{FOLDER}/{build}"
    # The data is written as scripts, because a page that was opened as a file may not load JSON or modules.
    for name, value in data:
        text = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
        yield f"{own}/{name}.js", f'trackerData["{name}"]='.encode() + text
    scripts = [(_SOURCES / "scripts" / name).read_bytes() for name in SCRIPTS]
    yield f"{own}/app.js", b"\n".join([b'"use strict";', *scripts])
    yield f"{own}/style.css", (_SOURCES / "style.css").read_bytes()
    page = jinja2.Template(
        (_SOURCES / f"{PAGE}.j2").read_text(encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    yield PAGE, page.render(own=own, charts=charts, project=project, say=say).encode()
