"""What Hugging Face's Trainer saves: `train_results.json` and its siblings, and `trainer_state.json`."""

import re
from collections.abc import Iterator, Sequence

from tracker.domain import reasons
from tracker.domain.results import Status
from tracker.readers import metric_names, settings
from tracker.readers.json_node import Node
from tracker.readers.rows import Origin, Row

_UNITS = {"runtime": "s", "samples_per_second": "samples/s", "steps_per_second": "steps/s", "_delta": "B"}
_OWN = re.compile(r"(train|eval|test|predict|init|before_init)_\w+|epoch|step|total_flos|perplexity")
_COUNTS = re.compile(r"epoch|step|total_flos|num_\w+|\w+_(samples|delta|steps_per_second|preparation_time)")


def recognises(record: Node) -> bool:
    keys = list(record.value) if isinstance(record.value, dict) else []
    stages = (key.removesuffix("_runtime") for key in keys if key.endswith("_runtime"))
    return any(f"{stage}_samples_per_second" in keys for stage in stages) and not record.has("commit")


def is_state(root: Node) -> bool:
    return root.has("log_history", "global_step")


def read_state(root: Node) -> Iterator[Row]:
    """The last evaluation and the summary of the training count. Single steps only show a loss that broke."""
    summaries = [entry for entry in root["log_history"].items() if recognises(entry)]
    if not summaries:
        raise root.error("has no summary of a training or an evaluation. Import it once the run has ended.")
    summary = {key: value for each in summaries for key, value in each.mapping().items()}
    rows = list(read([Node(root.source, summary)]))
    yield from rows
    logged = [entry for entry in root["log_history"].items() if entry.has("loss")]
    if rows and logged and _is_not_finite(logged[-1]):
        reason = reasons.say("non_finite_loss", text="nan", step=logged[-1]["step"].text())
        whole_case = rows[0].column._replace(metric="", unit="", optional=False, on_request=False)
        yield Row(Origin(), whole_case, (Status.FAILED, reason))


def _is_not_finite(entry: Node) -> bool:
    """Trainer logs a loss that is NaN as 0. Its gradient's norm then tells it from a perfect fit."""
    loss, norm = entry["loss"].figure(), entry["grad_norm"].figure() if entry.has("grad_norm") else 0.0
    return not isinstance(loss, float) or (loss == 0 and not isinstance(norm, float))


def read(records: Sequence[Node]) -> Iterator[Row]:
    source = records[0].source
    source.format = "Hugging Face Trainer"
    for record in records:
        added = {key: node.value for key, node in record.members() if not _OWN.fullmatch(key)}
        case = settings.column(source.options.case, {}, further=settings.among(added, source.options))
        for key, node in record.members():
            if node.is_number():
                unit = next((unit for ending, unit in _UNITS.items() if key.endswith(ending)), "")
                # `train_samples_per_second` is the metric `train` in any table, and must be so here too.
                name = metric_names.metric_and_unit(key)[0] if unit == "samples/s" else key
                column = case._replace(
                    metric=name, unit=unit, optional=True, on_request=bool(_COUNTS.fullmatch(key))
                )
                yield Row(Origin(), column, node.figure())
