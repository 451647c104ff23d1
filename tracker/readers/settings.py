"""Tell a benchmark's settings, which name its cases, from its results and from what only describes it."""

import math
import re
from collections.abc import Iterable, Mapping

from tracker.readers import metric_names, rows
from tracker.readers.rows import Column, Naming, Options

# No case is without these in its name.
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
# These describe the work. They are in no name, but two entries that differ in one are no repeats.
_SIZES = re.compile(r"(\w+_)?(params|parameters|param_count|g?macs|macts|crop_pct|epochs)")
# These may differ between repeats.
_TALLIES = re.compile(
    r"""(\w+_)?(
        flos | epoch | completed | build(_number)? | (total|num)_\w*tokens\w* | calls_captured | unique_graphs
        | autograd_\w+ | cudagraph_skips | warmups? | iters | iterations | repeats | runs | rounds | pid
    )""",
    re.VERBOSE,
)
REMARKS = (
    *("note", "notes", "comment", "comments", "remark", "remarks", "description", "url", "link", "author"),
    *("message", "subject", "id", "index", "unnamed_0", "seed", "trial", "repeat", "repetition", "run"),
    *("run_id", "iteration", "range", "extra", "备注"),
)
MACHINES = ("machine", "host", "hostname", "gpu", "gpu_name", "cpu", "cpu_name", "机器")
# These belong to one launch, or must never be shown.
_OF_A_LAUNCH = re.compile(
    r"""(\w+_)?(
        date | time | timestamp | at | seed | port | addr(ess)? | url | uuid | pid | status | key | token
        | secret | password | (run|job|build|request|workflow|trial)(_id|_number|_attempt)?
    )""",
    re.VERBOSE,
)
_OF_A_NIGHT = re.compile(
    r"(\w+_)?(version|commit|sha|hash|branch|id|image|host(name)?|node|runner|user|dir|file)"
)
_LONGEST_LIST = 8  # A longer one holds samples.
_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}(([,\s'’]\d{3})+|(\.\d{3}){2,})")


def is_setting(key: str) -> bool:
    return bool(FIXED.fullmatch(key)) or is_numeric_setting(key) or is_worded_setting(key)


def is_numeric_setting(header: str) -> bool:
    """A name with a unit or a direction is a result, such as `batch_size_mb` or `time_per_batch`."""
    label, unit = metric_names.metric_and_unit(header)
    key = _key(header)
    is_named = bool(_NUMBERS.fullmatch(key)) and not is_description(header)
    return is_named and not unit and "_per_" not in key and metric_names.direction(label, unit) is None


def is_worded_setting(header: str) -> bool:
    return bool(_WORDS.fullmatch(_key(header)) or _NUMBERS.fullmatch(_key(header)))


def is_description(header: str) -> bool:
    return is_size(header) or bool(_TALLIES.fullmatch(_key(header)))


def is_size(header: str) -> bool:
    return bool(_SIZES.fullmatch(_key(header)))


def may_change_nightly(key: str) -> bool:
    """A version or a host in a case's name would start a new series whenever it changed."""
    return _key(key) in MACHINES or bool(_OF_A_NIGHT.fullmatch(_key(key)))


def among(fields: Mapping[str, object], options: Options) -> dict[str, object]:
    """The fields that may be settings. Nested ones are named by their paths, such as `server.tp_size`."""
    found: dict[str, object] = {}
    ignored = set(map(_key, options.ignored_columns))
    for key, value in fields.items():
        plain = _key(key)
        if plain in (*ignored, *REMARKS) or _OF_A_LAUNCH.fullmatch(plain) or _TALLIES.fullmatch(plain):
            continue
        if isinstance(value, dict):
            nested = {f"{key}.{inner}": each for inner, each in among(value, options).items()}
            found |= {path: each for path, each in nested.items() if _key(path) not in ignored}
        elif isinstance(value, list):
            if len(value) <= _LONGEST_LIST and not any(isinstance(each, dict | list) for each in value):
                found[key] = ",".join(map(str, value))
        else:
            found[key] = value
    return found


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


def extended(case: str, settings: Iterable[tuple[str, str]]) -> str:
    return name("" if case == rows.NO_CASE else case, settings) or rows.NO_CASE


def column(start: str, settings: Mapping[str, object], further: Mapping[str, object] | None = None) -> Column:
    """The column of a whole case that a tool's own format describes. `Naming` explains the arguments."""
    given = pairs(settings)
    others = pairs({key: value for key, value in (further or {}).items() if key not in settings})
    return Column(name(start, given) or rows.NO_CASE, naming=Naming(given, others))


def pairs(settings: Mapping[str, object]) -> rows.Pairs:
    """A setting that is None is left out."""
    given = ((rows.name(key), spelled(value)) for key, value in settings.items() if value not in (None, ""))
    return tuple(sorted(given))


def _key(header: str) -> str:
    return metric_names.key(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", header))
