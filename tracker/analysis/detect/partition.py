"""Cut a series into level stretches, by a likelihood that is learnt from the series' own noise.

Benchmark noise is skewed, spiky and often has several modes, so no fixed bell curve fits it. Values
are put on a grid of quarters of the noise, which makes every density a small table.
"""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

SHORTEST = 3  # two spikes in a row are common
PROPOSE = 5.0  # the price of a cut while searching, in nats
KEEP = 5.0  # the gain that a cut must show to become a candidate
SCANT = 9.0  # and this much more, over the points of a first or last stretch
SMALLEST = 2.0  # a step's size, in units of noise

_GRID = 4
_REACH = 50 * _GRID  # of the tables; all that lies further from its level is equally unlikely
_MAX_LEVELS = 400
_PRIOR_POINTS = 20  # the weight of the first guess, a Student's t with 3 degrees of freedom
_OFFSETS = np.arange(-_REACH, _REACH + 1) / _GRID
_PRIOR = _PRIOR_POINTS * (0.98 * 2 / (math.pi * math.sqrt(3)) / (1 + _OFFSETS**2 / 3) ** 2 + 0.0004)
_BANDWIDTH = 0.6
_KERNEL = np.exp(-0.5 * (_OFFSETS / _BANDWIDTH) ** 2) / (_BANDWIDTH * math.sqrt(2 * math.pi))
_NARROW_KERNEL = _KERNEL[_REACH - 4 * _GRID : _REACH + 4 * _GRID + 1]


def stretches(z: Floats, floor: float) -> list[int]:
    """Where each stretch starts, and then the length. `z` and `floor` are in units of the noise."""
    if len(z) < 2 * SHORTEST:
        return [0, len(z)]
    grid = _on_grid(z - z[0])
    levels = np.unique(grid)
    levels = levels[:: math.ceil(len(levels) / _MAX_LEVELS)]
    distance = _index(grid - levels[:, None])
    fit = _Fit(grid, levels, -np.log(_PRIOR)[distance])
    bounds = fit.partition()
    if len(bounds) == 2:
        return bounds
    # Again, with the noise that the first cuts leave. No point is allowed to explain itself.
    own = _index(fit.residuals(bounds))
    density = np.convolve(np.bincount(own, minlength=len(_OFFSETS)), _NARROW_KERNEL, "same")
    density[[0, -1]] = 0  # points out of reach share a cell, not a level
    others = density[distance] - _KERNEL[_index(distance - own)]
    fit = _Fit(grid, levels, -np.log(np.maximum(others, 0) + _PRIOR[distance]))
    return fit.prune(fit.partition(), max(SMALLEST, floor) * _GRID)


def middle(values: Floats) -> float:
    """The median. For so few points, numpy's own spends most of its time on checks."""
    ordered = np.sort(values)
    return float(ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def likelihood(residuals: Floats) -> float:
    return _likelihood(_on_grid(residuals))


def _likelihood(residuals: Ints) -> float:
    """Each residual is judged by all the others, so a level that the series keeps visiting costs little."""
    own = np.sort(residuals)
    # Gaps wider than the kernel are closed up, which changes no density and keeps the table small.
    places = np.concatenate([[0], np.minimum(own[1:] - own[:-1], len(_NARROW_KERNEL)).cumsum()])
    density = np.convolve(np.bincount(places), _NARROW_KERNEL)[places + len(_NARROW_KERNEL) // 2]
    return float(np.log(np.maximum(density - _KERNEL[_REACH], 0) + _PRIOR[_index(own)]).sum())


def _on_grid(z: Floats) -> Ints:
    return np.rint(np.clip(z, -1e15, 1e15) * _GRID).astype(np.int64)


def _index(offsets: Ints) -> Ints:
    return np.minimum(np.maximum(offsets, -_REACH), _REACH) + _REACH


class _Fit:
    def __init__(self, grid: Ints, levels: Ints, loss: Floats) -> None:
        self.grid, self.levels, self.count = grid, levels, len(grid)
        self.total = np.zeros((len(levels), self.count + 1))  # [level, t]: the loss of the first t points
        loss.cumsum(axis=1, out=self.total[:, 1:])

    def partition(self) -> list[int]:
        """Optimal partitioning. Each pass allows one cut more, until that no longer helps."""
        total = self.total
        best = total.min(axis=0) + PROPOSE  # the least cost of the first t points
        best[:SHORTEST], best[0] = np.inf, 0
        while True:
            ending = total[:, SHORTEST:] + np.minimum.accumulate(
                best[:-SHORTEST] - total[:, :-SHORTEST], axis=1
            )
            improved = ending.min(axis=0) + PROPOSE
            if (improved >= best[SHORTEST:] - 1e-9).all():
                break
            best[SHORTEST:] = improved
        bounds = [self.count]
        while bounds[-1]:
            room = bounds[-1] - SHORTEST + 1
            bounds.append(int((best[:room] - total[ending[:, room - 1].argmin(), :room]).argmin()))
        return bounds[::-1]

    def prune(self, bounds: list[int], smallest: float) -> list[int]:
        """Drop the weakest cut, or step and return, until each that is left earns its keep."""
        while len(bounds) > 2:
            now, level, last = self._likelihood(bounds), self._levels(bounds).tolist(), len(bounds) - 2
            moves = []
            for cut in range(1, last + 1):
                step = abs(level[cut] - level[cut - 1])
                undone = cut < last and abs(level[cut + 1] - level[cut - 1]) < step / 2
                undoes = cut > 1 and abs(level[cut] - level[cut - 2]) < step / 2
                scant = 0.0
                if cut == 1:
                    scant += 1 / bounds[1]
                if cut == last:
                    scant += 1 / (self.count - bounds[cut])
                extra = SCANT * scant
                without = bounds[:cut] + bounds[cut + 1 :]
                margin = now - self._likelihood(without) - extra
                if not undone and not undoes:  # A step and its return are one event, and pay once.
                    margin -= KEEP
                moves.append((min(margin, 0) - KEEP if step < smallest else margin, without))
                if undone:
                    without = bounds[:cut] + bounds[cut + 2 :]
                    moves.append((now - self._likelihood(without) - extra - KEEP, without))
            margin, without = min(moves)
            if margin >= 0:
                break
            bounds = without
        return bounds

    def residuals(self, bounds: list[int]) -> Ints:
        return self.grid - np.repeat(self._levels(bounds), np.diff(bounds))

    def _levels(self, bounds: list[int]) -> Ints:
        found: Ints = self.levels[(self.total[:, bounds[1:]] - self.total[:, bounds[:-1]]).argmin(axis=0)]
        return found

    def _likelihood(self, bounds: list[int]) -> float:
        return _likelihood(self.residuals(bounds))
