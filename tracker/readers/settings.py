"""Tell a benchmark's settings, which name its cases, from its results and from what only describes it."""

import math
import re
from collections.abc import Iterable, Mapping

from tracker.readers import metric_names, rows
from tracker.readers.rows import Column, Naming

# These have always been part of a case's name.
FIXED = re.compile(
    r"""model | mode | precision | dtype | device | backend | batch | batch_size | bs | size | seq_len
    | seq_length | sequence_length | sparsity | gpus | num_gpus | nodes | threads | num_threads | topology
    | decode""",
    re.VERBOSE,
)
_NUMBERS = re.compile(
    r"""(\w+_)?(
        concurrency | (request|req|arrival|sampling)_rate | burstiness | resolution | res | users | clients
        | (img|image|input|output|crop|patch|batch|microbatch|block|chunk|hidden|kernel|window|message|msg
           |vocab|world|group|tile|page|matrix|problem|beam|embedding|head|parallel|tp|pp|dp|ep)_?size
        | (seq|sequence|input|output|prompt|context|ctx|gen|generation|kv|max|model|prefix)_?(len|length)
        | (input|output|prompt|new|max|gen)_tokens | (min|max)_?bytes | (hidden|head|embed|embedding)_dim
        | workers | layers | heads | beams | experts | streams | replicas | ranks | procs | processes
        | threads | gpus | nodes | cores | channels | bits | batch | bs | mbs | gbs
    ) | (n|num)_(prompts?|gen|depth|ubatch|ctx|seqs|requests|classes|gpu|devices)
    | [mnkgbhdw] | tp | pp | dp | ep | isl | osl | ngl | fa | mmap | dim | width | height | depth | length
    | context | ctx | rate | lr | learning_rate | temperature | top_[kp] | opt_level""",
    re.VERBOSE,
)
_WORDS = re.compile(
    r"""(\w+_)?(
        model | model_(id|name|path) | dev | device | backend | framework | engine | runtime | provider
        | compiler | type | dtype | precision | quant | quantization | dataset | dataset_name | config
        | config_path | variant | scenario | task | phase | op | operator | kernel | arch | network | layout
        | optimizer | algorithm | impl | label | group
    ) | type_[kv]""",
    re.VERBOSE,
)
_DESCRIPTIONS = re.compile(
    r"""(\w+_)?(
        params | parameters | param_count | g?macs | macts | flos | crop_pct | epochs? | completed
        | build(_number)? | (total|num)_\w*tokens\w* | calls_captured | unique_graphs | autograd_\w+
        | cudagraph_skips | warmups? | iters | iterations | repeats | runs | rounds | pid
    )""",
    re.VERBOSE,
)
_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}(([,\s'’]\d{3})+|(\.\d{3}){2,})")


def is_setting(key: str) -> bool:
    return bool(FIXED.fullmatch(key)) or is_numeric_setting(key) or is_worded_setting(key)


def is_numeric_setting(header: str) -> bool:
    """A name with a unit or a direction is a result, such as `batch_size_mb` or `time_per_batch`."""
    label, unit = metric_names.metric_and_unit(header)
    key = _key(header)
    is_named = bool(_NUMBERS.fullmatch(key)) and not _DESCRIPTIONS.fullmatch(key)
    return is_named and not unit and "_per_" not in key and metric_names.direction(label, unit) is None


def is_worded_setting(header: str) -> bool:
    return bool(_WORDS.fullmatch(_key(header)) or _NUMBERS.fullmatch(_key(header)))


def is_description(header: str) -> bool:
    return bool(_DESCRIPTIONS.fullmatch(_key(header)))


def spelled(value: object) -> str:
    """`1000.0`, `1,000` and `1000` are one setting, and so are `inf` and `Infinity`."""
    text = rows.name(str(value))
    try:
        number = float(re.sub(r"\D", "", text) if _IN_THOUSANDS.fullmatch(text) else text)
    except ValueError:
        return text
    return (
        str(int(number))
        if math.isfinite(number) and number == int(number) and abs(number) < 1e15
        else str(number)
    )


def name(start: str, settings: Iterable[tuple[str, str]]) -> str:
    return rows.name(" ".join([start, *(f"{key}={value}" for key, value in sorted(settings) if value)]))


def column(start: str, settings: Mapping[str, object], former: str = "") -> Column:
    """The column of a whole case that a tool's own format describes. A setting that is None is left out."""
    given = tuple(sorted((key, spelled(value)) for key, value in settings.items() if value not in (None, "")))
    return Column(name(start, given) or rows.NO_CASE, naming=Naming(given, former, is_preferred=True))


def _key(header: str) -> str:
    return metric_names.key(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", header))
