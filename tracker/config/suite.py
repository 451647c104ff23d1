"""The keys of a suite file."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WithJsonSchema

from tracker.config.validation import Env, Model, Name, OneOrMore, OrElse, Param, Text, Whole, lower_case
from tracker.domain import stats
from tracker.domain.metrics import BUILT_IN
from tracker.domain.outputs import LOSS
from tracker.domain.plans import DAYS, Hardware
from tracker.domain.rules import Floor, Rules

Axis = Annotated[OneOrMore[Param], Field(min_length=1)]
Selector = dict[str, Axis]
Trials = Annotated[Whole, Field(ge=1, le=1000)]
Timeout = Annotated[float, Field(gt=0, le=30 * 86400)]
Steps = Annotated[Whole, Field(ge=3)]


class FloorSpec(Model):
    relative: float | None = Field(default=None, ge=0, le=1)
    absolute: float | None = Field(default=None, ge=0)

    def value(self) -> Floor:
        return Floor(self.relative, self.absolute)


class DerivedSpec(Model):
    name: Name
    metric: Name
    of: Selector = Field(default_factory=dict)
    over: dict[str, Param] = Field(default_factory=dict)
    baseline: Name | None = None
    min: float | None = Field(default=None, gt=0)


def _stat(raw: object) -> str:
    if stats.is_known(stat := str(raw).lower()):
        return stat
    raise ValueError(f"cannot be '{raw}'. Write {', '.join(stats.NAMED)}, or a percentile such as p99.")


_STAT = {"type": "string", "examples": [*stats.NAMED, "p99"]}


class MetricSpec(Model):
    floor: FloorSpec | None = None
    unit: Text | None = None
    better: Annotated[Literal["lower", "higher"], BeforeValidator(lower_case)] | None = None
    pattern: Name | None = None
    skip: Whole = Field(default=0, ge=0)
    optional: bool = False
    stat: Annotated[str, PlainValidator(_stat), WithJsonSchema(_STAT)] = stats.MEDIAN


class LimitSpec(Model):
    min: float | None = None
    max: float | None = None


class NeedSpec(Model):
    when: Selector = Field(default_factory=dict)
    machine: OneOrMore[Hardware] = Field(default_factory=list)
    module: OneOrMore[Name] = Field(default_factory=list)
    program: Name | None = None


class DataSpec(Model):
    name: Name
    make: Name | None = None


class ServerSpec(Model):
    command: list[Text] = Field(min_length=1)
    ready: Name | None = None
    timeout_s: Timeout = 600


class TimingSpec(Model):
    """Unset keys keep the measuring module's defaults."""

    warmup_s: float | None = Field(default=None, ge=0)
    measure_s: float | None = Field(default=None, gt=0)
    sample_s: float | None = Field(default=None, gt=0)
    precision: float | None = Field(default=None, gt=0, lt=1)


def _named(raw: object) -> object:
    if isinstance(raw, list) and all(isinstance(name, str) for name in raw):
        return dict.fromkeys(raw)
    return raw


def _weekday(raw: object) -> int:
    word = str(raw).lower()
    if days := [number for number, day in enumerate(DAYS) if len(word) >= 3 and day.startswith(word)]:
        return days[0]
    raise ValueError(f"'{raw}' is not a day of the week. Write a list of names, such as [mon, thu].")


_METRIC = {"type": "string", "examples": [*BUILT_IN, LOSS]}
_DAY = {"type": "string", "examples": [day[:3] for day in DAYS]}
Metrics = Annotated[
    dict[str, MetricSpec], BeforeValidator(_named), OrElse(lambda _: {"type": "array", "items": _METRIC})
]
Days = Annotated[
    OneOrMore[Annotated[int, PlainValidator(_weekday), WithJsonSchema(_DAY)]], Field(min_length=1)
]


def _inner_folder(name: str) -> str:
    if name.startswith("/") or ".." in name.split("/"):
        raise ValueError(f"cannot be '{name}'. Write a folder inside the repository, from its root.")
    return name


def _function_name(name: str) -> str:
    module, _, function = name.partition(":")
    if not module or module.endswith(".py") or not all(part.isidentifier() for part in function.split(".")):
        raise ValueError(f"cannot be '{name}'. Write MODULE:FUNCTION, such as train:train_step.")
    return name


class OverrideSpec(Model):
    when: Selector
    steps: Steps | None = None
    trials: Trials | None = None
    timeout_s: Timeout | None = None
    timing: TimingSpec | None = None
    workload: Name | None = None
    data: DataSpec | None = None
    metrics: Metrics | None = None
    limits: dict[str, LimitSpec] = Field(default_factory=dict)
    days: Days | None = None
    priority: Whole | None = None
    long: bool | None = None
    counts: bool | None = None


class Suite(Model):
    name: Name
    version: Name = "1"
    description: Text = ""
    workload: Name | None = None
    command: list[Text] | None = Field(default=None, min_length=1)
    steps: Steps | None = None
    folder: Annotated[Name, AfterValidator(_inner_folder)] | None = None
    step: Annotated[Name, AfterValidator(_function_name)] | None = None
    batch_size: Param | None = None
    server: ServerSpec | None = None
    case: Name | None = None
    table: Name | None = None
    timed: Name | None = None
    show: OneOrMore[Name] = Field(default_factory=list)
    params: dict[str, Param] = Field(default_factory=dict)
    matrix: dict[str, Axis] = Field(default_factory=dict)
    exclude: list[Selector] = Field(default_factory=list)
    include: list[dict[str, Param]] = Field(default_factory=list)
    needs: list[NeedSpec] = Field(default_factory=list)
    env: Env = Field(default_factory=dict)
    data: DataSpec | None = None
    metrics: Metrics = Field(default_factory=dict)
    derived: list[DerivedSpec] = Field(default_factory=list)
    min_headroom: float = Field(default=Rules.min_headroom, ge=0, lt=1)
    results: Name | None = None
    trials: Trials = 1
    timeout_s: Timeout = 1800
    timing: TimingSpec = Field(default_factory=TimingSpec)
    limits: dict[str, LimitSpec] = Field(default_factory=dict)
    days: Days | None = None
    priority: Whole = 0
    long: bool = False
    counts: bool = True
    overrides: list[OverrideSpec] = Field(default_factory=list)
