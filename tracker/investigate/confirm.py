"""Measure an incident's two ends again: is it real, and is the code or the machine its cause?"""

import math
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tracker.domain.findings import Obstacle, Outcome
from tracker.domain.incidents import AffectedSeries, Levels
from tracker.investigate import search
from tracker.investigate.target import STEP_SHARE, Target
from tracker.investigate.trials import TrialLog

RETRIES = 2  # of a new failure
ALONE = 3  # trials of a commit that has nothing to be compared with
WORTH_BLAME = 0.02  # of the level
BY_CHANCE = 0.001  # A commit is blamed only if a second mode would give its slow trials less often.
MOST_FOR_A_MODE = 12  # trials


class Conclusion(NamedTuple):
    outcome: Outcome
    obstacle: Obstacle = ""


@dataclass(frozen=True)
class Confirmation:
    log: TrialLog
    affected: Sequence[AffectedSeries]  # one for each case, the clearest first
    recurring: Container[AffectedSeries] = ()  # those whose like jump was refuted a few points before
    # For a series, the values of its last ordinary nights, and of the trials that were made on them.
    earlier: Callable[[AffectedSeries], Sequence[float]] = lambda _: ()

    def of_change(self, latest: str) -> None:
        """The clearest case decides, but the incident is dismissed only if every case is clear of it.

        `latest` is the newest commit at which the clearest case was measured.
        """
        undecided, gone = None, []
        for series in self.affected:
            conclusion = self._judge(series)
            if conclusion.outcome == "unsure":
                undecided = conclusion
            elif conclusion.outcome == "gone":
                gone.append(series)
            else:
                return self._conclude(conclusion, series)
        # What has been there for nights is not dismissed by one sitting.
        has_lasted, finding = any(series.nights > 1 for series in self.affected), self.log.finding
        if has_lasted and not finding.widened and latest != finding.bad:
            # A noisy night just before a step looks like its first night, and the step is then further on.
            earlier = tuple(replace(each, stage="search") for each in finding.trials)
            self.log.update(bad=latest, widened=True, trials=earlier)
            return self.of_change(latest)
        # The nights see something that these trials do not, so the trials cannot clear it a second time.
        if again := [each for each in gone if each in self.recurring and not self._has_shown_in_trials(each)]:
            return self._conclude(Conclusion("persists", "unrepeatable"), again[0])
        otherwise = Conclusion("unsure", "noisy") if has_lasted else Conclusion("gone")
        return self._conclude(undecided or otherwise, self.affected[0])

    def of_failure(self) -> None:
        flaky, broken = [], []
        for series in self.affected:
            values = self._retry(Target(series.bench_case, None))
            if 0 in values:
                flaky.append(series.case)
            if all(values):
                broken.append(series)
        self.log.change(flaky=tuple(flaky))
        if broken:
            self._conclude(self._cause_of_failure(Target(broken[0].bench_case, None)), broken[0])
        elif flaky:
            self._conclude(Conclusion("flaky"), self.affected[0])
        else:
            self._conclude(Conclusion("unsure", self._obstacle() or "unbuildable"), self.affected[0])

    def _judge(self, series: AffectedSeries) -> Conclusion:
        log, good, bad = self.log, self.log.finding.good, self.log.finding.bad
        before, after = series.levels
        target = Target(series.bench_case, series.metric, abs(after - before) / 2, log.finding.is_gain)

        def is_slow(level: float | None) -> bool:
            return level is not None and target.sign * (level - before) >= target.least

        obstacle = self._obstacle()
        if good != bad and not obstacle:
            ends = search.compare_ends(log, target)
            if ends == "worse":
                is_real = self._is_more_than_a_mode(target, series, is_slow)
                return Conclusion("code") if is_real else Conclusion("unsure", "noisy")
            if None not in log.values(target, good, "confirm"):
                old, new = log.level(target, good, "confirm"), log.level(target, bad, "confirm")
                if old is None or new is None:
                    return Conclusion("unsure", "unbuildable")
                if is_slow(old) and is_slow(new):
                    return self._beside_the_machine(target, series.levels)
                if ends == "no_worse" and not is_slow(new):
                    return Conclusion("gone")
                return Conclusion("unsure", "noisy")
            obstacle = "unbuildable"
        # There is no good commit to set beside the bad one, so it is compared with the baseline.
        if None in log.repeat(target, bad, "retry", ALONE):
            return Conclusion("unsure", obstacle or "unbuildable")
        if not is_slow(log.level(target, bad, "retry")):
            return Conclusion("gone")
        return Conclusion("machine") if good == bad else Conclusion("persists", obstacle)

    def _is_more_than_a_mode(
        self, target: Target, series: AffectedSeries, is_slow: Callable[[float | None], bool]
    ) -> bool:
        """Whether the bad commit is slow more often than earlier ones were. Trials go on until it shows."""
        log, (before, after) = self.log, series.levels
        earlier = self.earlier(series)
        visits = sum(is_slow(each) and abs(each - after) < abs(after - before) for each in earlier)
        if visits < 2:
            return True
        share = visits / len(earlier)
        while True:
            own = log.values(target, log.finding.bad, "confirm") + log.values(
                target, log.finding.bad, "retry"
            )
            count, slow = len(own), sum(map(is_slow, own))
            chance = sum(
                math.comb(count, n) * share**n * (1 - share) ** (count - n) for n in range(slow, count + 1)
            )
            if chance < BY_CHANCE or count >= MOST_FOR_A_MODE:
                return chance < BY_CHANCE or slow == count
            log.trial(target, log.finding.bad, "retry")

    def _has_shown_in_trials(self, series: AffectedSeries) -> bool:
        """Then it does repeat on demand, by chance, and the nights see nothing that trials do not."""
        (before, after), finding = series.levels, self.log.finding
        own = (
            each.value
            for each in finding.trials
            if (each.case, each.metric) == (series.case, series.metric_name)
        )
        slow = [
            each
            for each in (*own, *self.earlier(series))
            if each is not None and abs(each - after) < abs(each - before)
        ]
        return len(slow) > 1  # The refuted night is one.

    def _beside_the_machine(self, target: Target, nights: Levels) -> Conclusion:
        """Both ends are slow. A slower machine must not hide a smaller loss in the code."""
        finer = min(target.least, max(2 * STEP_SHARE * target.least, WORTH_BLAME * abs(nights.before)))
        finding = self.log.finding
        if self.log.confirm(replace(target, least=finer), finding.good, finding.bad) != "worse":
            # Trials that are far slower than the bad night was have measured something else.
            old = self.log.level(target, finding.good, "confirm") or 0
            if target.sign * (old - nights.after) > 2 * abs(nights.after - nights.before):
                return Conclusion("unsure", "other_level")
            return Conclusion("machine")
        self.log.change(machine_too=True)
        return Conclusion("code")

    def _retry(self, target: Target) -> list[float | None]:
        """Try the bad commit for as long as it fails, up to RETRIES times. A failure has the value 1."""
        bad = self.log.finding.bad
        while len(values := self.log.values(target, bad, "retry")) < RETRIES and all(values):
            self.log.trial(target, bad, "retry")
        return values

    def _cause_of_failure(self, target: Target) -> Conclusion:
        """The case fails every time at the bad commit. The good commit says why."""
        good, obstacle = self.log.finding.good, self._obstacle()
        if good == self.log.finding.bad:
            return Conclusion("machine")
        if not good or obstacle:
            return Conclusion("persists", obstacle)
        self.log.put_on_equal_footing(good, self.log.finding.bad)
        failures = self.log.repeat(target, good, "retry", RETRIES)
        if None in failures:
            return Conclusion("persists", "unbuildable")
        if all(failures):
            return Conclusion("machine")
        return Conclusion("persists" if any(failures) else "code")

    def _obstacle(self) -> Obstacle:
        """Why the good commit cannot be set beside the bad one, if so."""
        finding = self.log.finding
        if finding.good in ("", finding.bad):
            return ""
        return self.log.runner.context.source.obstacle(finding.good, finding.bad)

    def _conclude(self, conclusion: Conclusion, series: AffectedSeries) -> None:
        if conclusion.outcome == "machine" and self.log.finding.has_untried_edits:
            conclusion = Conclusion("persists", "edited")
        self.log.update(
            outcome=conclusion.outcome,
            obstacle=conclusion.obstacle,
            is_final=conclusion.outcome not in ("code", "machine"),  # These two are then searched.
            case=series.case,
            metric=series.metric_name,
        )
