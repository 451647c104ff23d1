"""Any JSON document, of which a suite names the figures that it wants."""

from collections.abc import Collection, Iterator

from tracker.domain import units
from tracker.readers.json_node import Node
from tracker.readers.rows import NO_CASE, Column, Origin, Row


def read(root: Node, names: Collection[str]) -> Iterator[Row]:
    """A name is a path with dots, such as `forward.latency.p50`, or any end of one that no other path has."""
    root.source.format, root.source.has_samples = "JSON", True
    paths = dict(_paths(root, ""))
    for name in names:
        exact = [path for path in paths if path == name.lower()]
        found = exact or [path for path in paths if path.endswith(f".{name.lower()}")]
        if len(found) != 1:
            problem = f"has '{name}' at {' and '.join(found[:3])}" if found else f"has no '{name}'"
            raise root.error(f"{problem}. Name a figure by its path, such as {next(reversed(paths), 'a.b')}.")
        node, unit = paths[found[0]], ""
        if isinstance(node.value, dict):
            unit, node = units.spell(node["unit"].text()), node["value" if node.has("value") else "values"]
        for each in node.items() if isinstance(node.value, list) else [node]:
            yield Row(Origin(), Column(NO_CASE, name, unit), each.figure())


def _paths(node: Node, start: str) -> Iterator[tuple[str, Node]]:
    """A list of objects is numbered from 0, as in `runs.0.time`."""
    if isinstance(node.value, dict):
        children = list(node.members())
    else:
        is_list = isinstance(node.value, list)
        children = [
            (str(n), each)
            for n, each in enumerate(node.items() if is_list else ())
            if isinstance(each.value, dict)
        ]
    for key, child in children:
        yield f"{start}{key.lower()}", child
        yield from _paths(child, f"{start}{key.lower()}.")
