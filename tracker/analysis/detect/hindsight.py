"""Creep, and steps that noise or visits hid as they came. They show once a level is seen as a whole."""

from collections.abc import Iterator
from statistics import median

import numpy as np

from tracker.analysis.detect import model
from tracker.analysis.detect.levels import Scaled, Step
from tracker.analysis.detect.model import LONG, MODEL


def steps_within(series: Scaled, start: int, end: int) -> Iterator[Step]:
    """Cut a level where the ranks of its points differ most, and weigh all that follows as one run."""
    if end - start < 2 * LONG:
        return
    x = np.array(series.x[start:end])
    ranks, cuts = x.argsort().argsort() - (len(x) - 1) / 2, np.arange(1, len(x))
    cut = int(cuts[np.argmax(np.abs(ranks.cumsum()[:-1]) / np.sqrt(cuts * (len(x) - cuts)))])
    before, after = median(series.values[start : start + cut]), median(series.values[start + cut : end])
    distances = np.sign(after - before) * (x - series.scaled(before))
    size, count = abs(series.scaled(after) - series.scaled(before)), min(len(x) - cut, cut + 1, 2 * LONG)
    least, noise = series.least(before), series.noises[end]
    if count < LONG or size < max(least, 2 * series.noise):
        return

    def evidence(gap: float) -> float:
        if gap <= least / 2:
            return 0
        ages = cut - np.flatnonzero(distances[:cut] >= gap)
        return float(count * model.worth(count, size, gap, noise, least) / model.against(count, ages))

    # So long a run may have a stray point now and then. If it begins with one, it stays a suspicion.
    gap = float(np.quantile(distances[cut:], 1 / LONG))
    if evidence(gap) >= MODEL.confirm:
        strict = evidence(min(gap, float(distances[cut:][:LONG].min())))
        if distances[cut] > 2 * size and abs(distances[cut] - distances[:cut].max()) < size / 2:
            cut += 1  # It is one of the old level's spikes, which ranks take for the step's first point.
        yield from steps_within(series, start, start + cut)
        yield Step(start + cut, before, after, max(strict, MODEL.nearly_confirmed), is_gradual=True)
        yield from steps_within(series, start + cut, end)


def is_creep(series: Scaled, index: int) -> bool:
    """Whether there is no jump at this point, and a slope fits the points around it better than a step."""
    earlier, later = series.x[:index][-LONG:], series.x[index:][:LONG]
    if abs(later[0] - earlier[-1]) >= MODEL.reach * series.noises[index]:
        return False
    points = np.array(earlier + later)
    places = np.arange(len(points)) - (len(points) - 1) / 2
    off_slope = np.abs(points - points.mean() - places * (places @ points) / (places @ places)).sum()
    return bool(off_slope < sum(np.abs(np.subtract(side, median(side))).sum() for side in (earlier, later)))
