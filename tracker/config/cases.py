"""Find a suite file and turn it into the plans of its cases."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tracker import bundled
from tracker.config import matrix, yaml_lines
from tracker.config.matrix import Cell
from tracker.config.metrics import read_limits, read_metrics
from tracker.config.rules import read_rules
from tracker.config.suite import OverrideSpec, Selector, Suite
from tracker.config.validation import check_placeholders, validate
from tracker.config.yaml_lines import Document, KeyPath
from tracker.domain.plans import CasePlan, DataSet, Needs, ServerPlan, Topology
from tracker.domain.results import Case, case_identity
from tracker.errors import TrackerError, suggest
from tracker.text import placeholders

LAUNCH_PLACEHOLDERS = {"python", "checkout", "suite_dir", "scratch"}
UNLESS_A_PARAMETER = {"cache", "data"}
MAX_NAME = 500


def built_in_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled.SUITES.glob("*.yaml"))}


def find_suite(name_or_file: str) -> Path:
    shipped = built_in_suites()
    if Path(name_or_file).is_file():
        return Path(name_or_file).resolve()
    if name_or_file in shipped:
        return shipped[name_or_file]
    raise TrackerError(
        f"Suite '{name_or_file}' is neither a file nor built in. {suggest(Path(name_or_file).stem, shipped)}"
    )


def load_suite(path: Path, shown_as: str | None = None) -> list[CasePlan]:
    document = yaml_lines.load(path, shown_as)
    suite = validate(Suite, document)
    if (suite.workload is None) == (suite.command is None):
        raise document.error((), "a suite needs either `workload` (a Python script) or `command`, not both.")
    cells = matrix.expand(suite, document)
    seen: Selector = {}
    for key, value in dict.fromkeys(item for cell in cells for item in cell.items()):
        seen.setdefault(key, []).append(value)
    known = {key: values + suite.matrix.get(key, []) for key, values in seen.items()}
    for key in ("needs", "overrides"):
        for number, entry in enumerate(getattr(suite, key)):
            matrix.check_selector(document, (key, number, "when"), entry.when, known)
    _check_templates(suite, document, cells, set(seen))
    server = _server(suite, document, set(seen))
    own_fields = _plan_fields(suite, document, path, suite, ())
    override_fields = [
        _plan_fields(suite, document, path, override, ("overrides", number))
        for number, override in enumerate(suite.overrides)
    ]
    plans = [
        CasePlan(
            case=_case(suite, document, cell),
            suite_file=path,
            command=tuple(suite.command or ()),
            server=server,
            spelled={key: value.text for key, value in cell.items()},
            env=suite.env,
            topology=_topology(suite, document, cell),
            needs=_needs(suite, cell),
            results=suite.results,
            folder=suite.folder or "",
            step=suite.step,
            batch_size=_batch_size(suite, document, cell),
            **_overridden(suite, own_fields, override_fields, cell),
        )
        for cell in cells
    ]
    _check_attaching(document, plans)
    if clash := first_clash(plans):
        first, second = clash
        one, other = first.spelled, second.spelled
        differing = [key for key in {**one, **other} if one.get(key) != other.get(key)]
        fix = f"Add {{{differing[0]}}} to it." if differing else "Remove the repeated matrix value."
        raise document.error(("case",), f"gives two cases the name '{first.case.name}'. {fix}")
    rules = read_rules(suite, document, cells, [plan.case.name for plan in plans], known)
    return [replace(plan, rules=each) for plan, each in zip(plans, rules, strict=True)]


def first_clash(plans: Iterable[CasePlan]) -> tuple[CasePlan, CasePlan] | None:
    by_name: dict[str, CasePlan] = {}
    for plan in plans:
        if (other := by_name.setdefault(plan.case.name, plan)) is not plan:
            return other, plan
    return None


def _check_templates(suite: Suite, document: Document, cells: list[Cell], keys: set[str]) -> None:
    at_launch = LAUNCH_PLACEHOLDERS | (UNLESS_A_PARAMETER - keys) | ({"port"} if suite.server else set())
    serving = suite.server.command if suite.server else ()
    templates: list[tuple[KeyPath, str, set[str]]] = [
        (("case",), suite.case or "", set()),
        (("batch_size",), suite.batch_size.text if suite.batch_size else "", set()),
        (("table",), suite.table or "", set()),
        (("results",), suite.results or "", at_launch),
        *((("command", n), word, at_launch) for n, word in enumerate(suite.command or ())),
        *((("server", "command", n), word, at_launch) for n, word in enumerate(serving)),
        *((("env", name), value, at_launch) for name, value in suite.env.items()),
    ]
    for place, template, extra in templates:
        check_placeholders(document, place, template, keys | extra)
        if "data" in extra.intersection(placeholders.names(template)) and not suite.data:
            fix = "Add `data: {name: NAME}` to the suite, and the folder as `data.NAME` to tracker.yaml."
            raise document.error(place, f"uses {{data}}, but the suite names no data. {fix}")
        for name in set(placeholders.names(template)) - extra:
            if (lacking := next((cell for cell in cells if name not in cell), None)) is not None:
                shown = ", ".join(f"{key}: {value.text}" for key, value in lacking.items())
                fix = "Set it in that `include` entry, or give it a default under `params`."
                raise document.error(place, f"uses {{{name}}}, which the case ({shown}) lacks. {fix}")


def _batch_size(suite: Suite, document: Document, cell: Cell) -> int | None:
    if suite.batch_size is None:
        return None
    text = placeholders.fill(suite.batch_size.text, {key: value.text for key, value in cell.items()})
    if not re.fullmatch(r"[1-9][0-9]{0,17}", text):
        fix = 'Write a whole number, or a parameter such as "{batch}".'
        raise document.error(("batch_size",), f"cannot be '{text}'. {fix}")
    return int(text)


def _check_attaching(document: Document, plans: Iterable[CasePlan]) -> None:
    for plan in plans:
        for key in ("steps", "step", "batch_size"):
            is_for_the_loss = key == "steps" and plan.workload and plan.loss_steps
            if getattr(plan, key) and not plan.can_attach and not is_for_the_loss:
                fix = "Remove it, or use a `command` with no `server`, `results` or `long`."
                raise document.error((key,), f"is only for a script that the tracker attaches to. {fix}")


def _server(suite: Suite, document: Document, parameters: set[str]) -> ServerPlan | None:
    spec = suite.server
    if spec is None:
        return None
    if "port" in parameters:
        raise document.error(("server",), "gets a free port as {port}. Rename the parameter `port`.")
    if not any("port" in placeholders.names(word) for word in (*spec.command, *suite.env.values())):
        raise document.error(("server", "command"), 'is not told its port. Add it, as in `--port, "{port}"`.')
    if spec.ready and not re.fullmatch(r"/[!-~]*", spec.ready):
        raise document.error(("server", "ready"), "must be a path on the server's port, such as /health.")
    return ServerPlan(tuple(spec.command), spec.ready, spec.timeout_s)


def _case(suite: Suite, document: Document, cell: Cell) -> Case:
    spelled = {key: value.text for key, value in cell.items()}
    if suite.case:
        name = placeholders.fill(suite.case, spelled).strip()
    else:
        name = "_".join([suite.name, *(text for key, text in spelled.items() if key not in suite.params)])
    if not name or len(name) > MAX_NAME or not name.isprintable():
        raise document.error(("case",), f"must give one line of 1 to {MAX_NAME} characters.")
    params = {key: value.value for key, value in cell.items()}
    table = placeholders.fill(suite.table, spelled) if suite.table else suite.name
    return Case(name, case_identity(params, suite.version), suite.name, table, params)


def _script(document: Document, place: KeyPath, suite_file: Path, name: str) -> Path:
    path = suite_file.parent / name
    if path.is_file():
        return path
    if name.startswith("builtin:"):
        path = bundled.SUITES / "workloads" / f"{name.removeprefix('builtin:')}.py"
        if path.is_file():
            return path
    raise document.error(place, f"there is no file '{name}'. The path starts at the suite's own folder.")


def _topology(suite: Suite, document: Document, cell: Cell) -> Topology | None:
    if "topology" not in cell:
        return None
    value = cell["topology"]
    if topology := Topology.parse(value.text):
        return topology
    places: list[KeyPath] = [
        *(("include", n, "topology") for n, entry in enumerate(suite.include) if value in entry.values()),
        ("matrix" if "topology" in suite.matrix else "params", "topology"),
    ]
    raise document.error(places[0], f"cannot be '{value.text}'. Write 1n8g for 8 GPUs, 1n2c for 2 CPU ranks.")


def _plan_fields(
    suite: Suite, document: Document, path: Path, spec: Suite | OverrideSpec, at: KeyPath
) -> dict[str, Any]:
    """The fields of a `CasePlan` that `spec` sets. It is the suite itself or one of its overrides."""
    as_they_are = {"trials", "timeout_s", "timing", "long", "counts", "steps", "priority"}
    fields = spec.model_dump(include=as_they_are, exclude_none=True)
    fields["limits"] = read_limits(suite, document, spec.limits, (*at, "limits"))
    if spec.days:
        fields["days"] = tuple(sorted(set(spec.days)))
    if spec.workload:
        fields["workload"] = _script(document, (*at, "workload"), path, spec.workload)
    if spec.data:
        make = _script(document, (*at, "data", "make"), path, spec.data.make) if spec.data.make else None
        fields["data"] = DataSet(spec.data.name, make)
    if spec.metrics is not None:
        fields["metrics"], fields["file_metrics"] = read_metrics(
            suite, document, spec.metrics, (*at, "metrics")
        )
    return fields


def _overridden(
    suite: Suite, fields: dict[str, Any], override_fields: list[dict[str, Any]], cell: Cell
) -> dict[str, Any]:
    """An override that matches replaces whole fields, except `timing` and `limits`, which it adds to."""
    for override, given in zip(suite.overrides, override_fields, strict=True):
        if matrix.matches(cell, override.when):
            fields = fields | given | {key: fields[key] | given.get(key, {}) for key in ("timing", "limits")}
    return fields


def _needs(suite: Suite, cell: Cell) -> Needs:
    specs = [need for need in suite.needs if matrix.matches(cell, need.when)]
    return Needs(
        machine=frozenset(kind for need in specs for kind in need.machine),
        modules=tuple(tuple(need.module) for need in specs if need.module),
        programs=tuple(need.program for need in specs if need.program),
    )
