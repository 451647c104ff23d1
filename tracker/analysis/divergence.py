"""From the probes of two trainings to the first thing in which they differ."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, product
from statistics import median

import numpy as np

from tracker.analysis import outputs
from tracker.analysis.arrays import Floats
from tracker.domain.outputs import Curve, Divergence, Probed, Sketch, Tolerance

_AFTER_THE_LOSS = ("gradient", "update")


def first_step(
    old: Probed, new: Probed, rerun: Probed | None, tolerance: Tolerance, whole: Curve = ()
) -> int | None:
    """The first whose loss differs by more than chance. `rerun` is a second probe of `old`.

    A probe ends early, and a gap depends on the median loss. So `old` goes on as its `whole` curve does.
    """
    losses = old.losses + whole[len(old.losses) :]
    if rerun:
        tolerance = outputs.with_reruns(tolerance, [losses, rerun.losses])
    index = outputs.first_beyond(losses, new.losses, tolerance, "rounding")
    return None if index is None else index + 1


def first_place(
    olds: Sequence[Probed], news: Sequence[Probed], step: int, is_exact: bool
) -> tuple[Divergence, str]:
    """What differs first, before the loss of `step`. The key of its tensor comes with it, if any.

    Each side may have several probes. In BF16 a last bit flips now and then, in any one of them, and all that
    follows it differs. So a tensor must differ between every old probe and every new one.
    """
    new, errors = news[0], _over_pairs(min, product(olds, news))
    differing = (
        each
        for each in _beyond_chance(new, errors, _chance(olds, news))
        if (each.step, each.part in _AFTER_THE_LOSS) <= (step, False)
    )
    recorded = {each.step for each in new.records}
    if (first := next(differing, None)) is None:
        # Among the gaps of reruns, a small fault in an earlier step may hide.
        is_the_loss = step in recorded and (is_exact or step == 1)
        return Divergence(step, "loss", step, is_exact=is_exact) if is_the_loss else Divergence(step), ""
    if first.step > 1 and first.step - 1 not in recorded and first.part in ("input", "output"):
        return Divergence(step), ""  # The weights have parted in a step that was not recorded.
    caller = None
    if first.part == "input":
        caller, first = first.caller, next((each for each in differing if each.part == "output"), first)
    part = "output" if first.part == "input" else first.part
    if not is_exact:  # Chance may have hidden the first losses that this moved.
        step = first.step + (part in _AFTER_THE_LOSS)
    found = Divergence(step, part, first.step, first.name, caller, is_exact=is_exact)
    return found, "" if part == "batch" else first.key


def errors_between(old: Floats, new: Floats) -> tuple[float, float] | tuple[None, None]:
    """The largest difference and the cosine, as the `ops` suite has them. Other shapes have neither."""
    if old.shape != new.shape or not old.size:
        return None, None
    lengths = float(np.linalg.norm(old) * np.linalg.norm(new))
    return float(np.abs(new - old).max()), min(1, float(old @ new) / lengths) if lengths else 0


def _errors(old: Probed, new: Probed) -> dict[str, float]:
    """For each tensor that both have, the difference as a share of its size."""
    known, found = {each.key: np.array(each.sketch) for each in old.records}, {}
    for each in (each for each in new.records if each.key in known):
        size = max(np.linalg.norm(known[each.key]), np.linalg.norm(each.sketch)) or 1
        found[each.key] = float(np.linalg.norm(known[each.key] - each.sketch) / size)
    return found


def _over_pairs(
    choose: Callable[[float, float], float], pairs: Iterable[tuple[Probed, Probed]]
) -> dict[str, float]:
    """For each tensor, one of the errors that the pairs have in it."""
    chosen: dict[str, float] = {}
    for pair in pairs:
        for key, error in _errors(*pair).items():
            chosen[key] = choose(chosen.get(key, error), error)
    return chosen


def _chance(olds: Sequence[Probed], news: Sequence[Probed]) -> dict[str, float]:
    """For each tensor, what reruns differ by.

    A fault may itself be random, and must not excuse itself. So of the new side only small gaps count.
    """
    chance = _over_pairs(max, combinations(olds, 2))
    for key, error in _over_pairs(max, combinations(news, 2)).items():
        if error < outputs.UNREPEATABLE:
            chance[key] = max(chance.get(key, 0), error)
    return chance


def _beyond_chance(probed: Probed, errors: dict[str, float], chance: dict[str, float]) -> Iterator[Sketch]:
    """One rerun may agree in a tensor by luck, so the like ones of its step count too."""
    alike = defaultdict(list)
    for each in probed.records:
        alike[each.step, each.part].append(chance.get(each.key, 0))
    usual = {kind: median(own) for kind, own in alike.items()}
    for each in probed.records:
        if errors.get(each.key, 0) > outputs.MARGIN * max(
            chance.get(each.key, 0), usual[each.step, each.part]
        ):
            yield each
