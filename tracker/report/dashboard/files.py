"""Every file of the dashboard, by its path."""

import re
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

import jinja2
import orjson

from tracker import bundled
from tracker.report.phrases import Phrases

PAGE = "index.html"
FOLDER = "tracker-files"
SIGNATURE = '<meta name="generator" content="dlperf-tracker">'
OURS = re.compile(r"[0-9a-f]{8}|plotly-.*\.js")  # in that folder

_SOURCES = bundled.TEMPLATES / "site"


def render(
    data: Iterable[tuple[str, object]], build: str, project: str, say: Phrases
) -> Iterator[tuple[str, bytes]]:
    """The page comes last. All else that it needs lies under the name of the build, so that a page from a
    browser's cache never meets newer data; but for the charting library, which is large and seldom changes.
    """
    plotly = metadata.distribution("plotly")
    charts = f"{FOLDER}/plotly-{plotly.version}.min.js"
    yield charts, Path(str(plotly.locate_file("plotly/package_data/plotly.min.js"))).read_bytes()
    own = f"{FOLDER}/{build}"
    # Scripts rather than JSON or modules, neither of which a page that was opened as a file may load.
    for name, value in data:
        text = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
        yield f"{own}/{name}.js", f'trackerData["{name}"]='.encode() + text
    scripts = [path.read_bytes() for path in sorted((_SOURCES / "scripts").glob("*.js"))]
    yield f"{own}/app.js", b"\n".join([b'"use strict";', *scripts])
    yield f"{own}/style.css", (_SOURCES / "style.css").read_bytes()
    page = jinja2.Template(
        (_SOURCES / f"{PAGE}.j2").read_text(encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    yield PAGE, page.render(own=own, charts=charts, project=project, say=say).encode()
