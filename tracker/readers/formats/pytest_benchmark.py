"""pytest-benchmark's JSON. Its times are always seconds."""

from collections.abc import Iterator

from tracker.readers import rows
from tracker.readers.dates import Dates
from tracker.readers.json_node import Node
from tracker.readers.rows import Column, Origin, Row


def recognises(root: Node) -> bool:
    return (
        root.has("benchmarks")
        and isinstance(root["benchmarks"].value, list)
        and any(each.has("stats") for each in root["benchmarks"].items())
    )


def read(root: Node) -> Iterator[Row]:
    root.source.format = "pytest-benchmark"
    commit, moment = root["commit_info"], root["datetime"].text()
    branch = commit["branch"].text()
    if branch.startswith("("):  # "(detached head)"
        branch = ""
    origin = Origin(
        commit=rows.commit_id(commit["id"].text()), branch=branch, machine=_machine(root["machine_info"])
    )
    if commit["dirty"].is_true():
        origin = origin._replace(branch=f"{origin.branch}+dirty".lstrip("+"), tracked=False)
    origin = Dates(root.source).dated(origin, moment, "datetime")
    for benchmark in root["benchmarks"].items():
        case = benchmark["fullname"].text() or benchmark["name"].name()
        yield Row(origin, Column(case, "time", "s", "lower"), benchmark["stats"]["median"].figure())


def _machine(about: Node) -> str:
    cpu = about["cpu"]["brand_raw"].text() if about["cpu"].has("brand_raw") else ""
    return ", ".join(filter(None, [about["node"].text(), cpu]))
