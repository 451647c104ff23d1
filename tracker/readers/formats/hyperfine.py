"""hyperfine's JSON. Its times are always seconds."""

from collections.abc import Iterator

from tracker.domain import reasons
from tracker.domain.results import Status
from tracker.readers.json_node import Node
from tracker.readers.rows import Column, Origin, Row


def recognises(root: Node) -> bool:
    return (
        root.has("results")
        and isinstance(root["results"].value, list)
        and all(each.has("command") for each in root["results"].items())
    )


def read(root: Node) -> Iterator[Row]:
    root.source.format, root.source.has_samples = "hyperfine", True
    most = 0.0  # hyperfine gives the most memory that any command has used so far.
    results = root["results"].items()
    commands = [result["command"].name() for result in results]
    for command, result in zip(commands, results, strict=True):
        # A parameter that only --prepare uses leaves the command the same.
        parameters = [f"{key}={value.text()}" for key, value in result["parameters"].members()]
        case = " ".join([command, *sorted(parameters)]) if commands.count(command) > 1 else command
        figures = (size.figure() for size in result["memory_usage_byte"].items())
        # The size is zero where the system does not tell it.
        sizes = [size for size in figures if isinstance(size, float) and size]
        earlier, most = most, max([most, *sizes])
        # With --ignore-failure a failed run still has a time. Null means that a signal ended it.
        if codes := [code.text() for code in result["exit_codes"].items() if code.text() not in ("0", "0.0")]:
            reason = (
                reasons.say("exit", code=codes[0]) if codes[0] else reasons.say("signal", text="a signal")
            )
            yield Row(Origin(), Column(case), (Status.FAILED, reason))
            continue
        yield Row(
            Origin(),
            Column(case, "time", "s", "lower"),
            result["median" if result.has("median") else "mean"].figure(),
        )
        if max(sizes, default=0) > earlier:
            yield from (
                Row(Origin(), Column(case, "memory", "MiB", "lower"), size / (1 << 20)) for size in sizes
            )
        elif sizes:
            root.source.note(
                "left out a command's memory, which hyperfine gives only if no earlier one used more"
            )
