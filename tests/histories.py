"""Made-up histories, and what the tracker tells its readers of them."""

import base64
import hashlib
import json
import random
import zlib
from datetime import date, datetime, time, timedelta
from pathlib import Path

from helpers import store_night, tracker, write

FIRST = date(2025, 1, 1)


def night(number):
    return FIRST + timedelta(number)


def minute(number, minutes):
    """A time on that night, which puts its commits in order."""
    return datetime.combine(night(number), time()) + timedelta(minutes=minutes)


def sha(number):
    return hashlib.sha1(str(number).encode()).hexdigest()


def noisy(*stretches, noise=0.003, seed=0):
    """From pairs of a level and a number of points."""
    draw = random.Random(seed)
    return [level * draw.gauss(1, noise) for level, count in stretches for _ in range(count)]


def imported(values, first=0, case="net", *flags):
    """A night and a commit for each value."""
    rows = (f"{night(n)},{sha(n)},{case},{value}" for n, value in enumerate(values, first))
    return import_rows(rows, *flags)


def import_rows(rows, *flags):
    return tracker("import", write("history.csv", "\n".join(["date,commit,case,latency_ms", *rows])), *flags)


def measured(values, first=0, case="net", **fields):
    for number, value in enumerate(values, first):
        store_night(night(number), sha(number), {case: value}, **fields)


def incidents(*flags):
    return json.loads(tracker("incidents", "--format", "json", *flags).out)


def regressions(*flags, states=("open", "suspected")):
    return [each for each in incidents(*flags) if each["kind"] == "regression" and each["state"] in states]


def percent(incident):
    change = incident["changes"][0]
    return 100 * (change["after"] / change["before"] - 1)


def report(*flags):
    return tracker("report", *flags).out


def mark(*flags):
    return report(*flags).split()[1]


def dashboard_index(folder="site"):
    tracker("site", folder)
    return dashboard_file("index", folder)


def dashboard_file(name, folder="site"):
    [path] = Path(folder).glob(f"tracker-files/*/{name}.js")
    return json.loads(zlib.decompress(base64.b64decode(json.loads(path.read_text().partition("=")[2]))))
