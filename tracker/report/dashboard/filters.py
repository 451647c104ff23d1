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
    # The first word of a name counts as a model only if some cases share one.
    useful = {
        axis
        for (axis, _), count in counts.items()
        if 1 < values[axis] <= MOST_VALUES and (count > 1 or axis != "model")
    }
    return [{axis: value for axis, value in each.items() if axis in useful} for each in found]


def _own(case: Case) -> dict[str, str]:
    words = re.split(r"[_/ ]", case.name)
    axes = _from_params(case) if case.params else _from_words(words)
    return {"model": words[0]} | axes


def _from_words(words: Sequence[str]) -> dict[str, str]:
    axes = {}
    for axis, pattern in WORDS.items():
        for word in words:
            if match := re.fullmatch(pattern, word):
                axes[axis] = match[1] if match.groups() else word
                break
    return axes


def _from_params(case: Case) -> dict[str, str]:
    """The parameters that the case's name shows, in the order in which it shows them."""
    shown = {}
    for key, value in case.params.items():
        text = str(value).lower() if isinstance(value, bool) else str(value)
        # A parameter that the name does not show, or a mere piece such as "_amp", would puzzle a reader.
        if text[:1].isalnum() and text in case.name:
            shown[key] = text
    return {key: shown[key] for key in sorted(shown, key=lambda key: case.name.rindex(shown[key]))}
