"""The axes that the dashboard filters cases by."""

import re
from collections import Counter
from collections.abc import Sequence

from tracker.domain.results import Case

MOST_VALUES = 60
# An imported case has only its name, in which the built-in suites' words can still be told apart.
WORDS = {
    "mode": r"ddp|graph|eager|lazy",
    "decode": r"[cg]pudecode",
    "precision": r"FP32|TF32|FP16|BF16|FP8",
    "batch": r"b(\d+)",
    "topology": r"\d+n\d+[gc]",
}


def of_cases(cases: Sequence[Case]) -> list[dict[str, str]]:
    """For each case, its value on the axes that tell some cases from others."""
    found = [_own(case) for case in cases]
    counts = Counter(item for each in found for item in each.items())
    values = Counter(axis for axis, _ in counts)
    useful = {
        axis
        for (axis, _), count in counts.items()
        if 1 < values[axis] <= MOST_VALUES and (count > 1 or axis != "model")
    }
    return [{axis: value for axis, value in each.items() if axis in useful} for each in found]


def _own(case: Case) -> dict[str, str]:
    words = re.split(r"[_/ ]", case.name)
    axes = {"model": words[0]}
    for axis, pattern in WORDS.items() if not case.params else ():
        if match := next(filter(None, (re.fullmatch(pattern, word) for word in words)), None):
            axes[axis] = match[match.lastindex or 0]
    # A parameter that the name does not show, or that is only a piece of the name, would puzzle a reader.
    texts = {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in case.params.items()
    }
    shown = [(key, text) for key, text in texts.items() if text[:1].isalnum() and text in case.name]
    return axes | dict(sorted(shown, key=lambda item: case.name.rindex(item[1])))
