"""Every file of the dashboard, by its path."""

import base64
import re
import secrets
import zlib
from collections.abc import Iterable, Iterator

import jinja2
import orjson

from tracker import bundled
from tracker.report.phrases import Phrases

PAGE = "index.html"
FOLDER = "tracker-files"
SIGNATURE = '<meta name="generator" content="dlperf-tracker">'
OURS = re.compile(r"[0-9a-f]{8}|plotly-.*\.js")  # in that folder; earlier releases kept plotly.js there
COMPRESSION = 4  # The usual level takes twice as long, and saves 3%.

_SOURCES = bundled.TEMPLATES / "site"


def render(
    data: Iterable[tuple[str, object]], build: str, project: str, say: Phrases
) -> Iterator[tuple[str, bytes]]:
    """Yields each file's path and content, the page last.

    The page's files lie in a folder named for the build, so that a page from a browser's cache never meets
    newer data.
    """
    own = f"{FOLDER}/{build}"
    # The data is written as scripts, because a page that was opened as a file may not load JSON.
    for name, value in data:
        text = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
        packed = base64.b64encode(zlib.compress(text, COMPRESSION)).decode()
        yield f"{own}/{name}.js", f'trackerData["{name}"]="{packed}"'.encode()
    yield f"{own}/style.css", (_SOURCES / "style.css").read_bytes()
    page = jinja2.Template(
        (_SOURCES / f"{PAGE}.j2").read_text(encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    # The nonce lets the page run its own modules, and no other script that is written into it.
    nonce = secrets.token_hex(16)
    yield (
        PAGE,
        page.render(own=own, modules=_modules(), nonce=nonce, project=project, say=say).encode(),
    )


def _modules() -> dict[str, str]:
    """The import map. It holds the scripts themselves, since a page that is a file may load no module."""
    found = {}
    for path in sorted((_SOURCES / "scripts").glob("*.js")):
        name = f"tracker/{path.name}"
        source = path.read_bytes() + f"//# sourceURL={name}".encode()  # It names the script in an error.
        found[name] = f"data:text/javascript;base64,{base64.b64encode(source).decode()}"
    return found
