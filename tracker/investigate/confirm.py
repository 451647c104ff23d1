"""Measure an incident again: is it real, is the code or the machine its cause, and for which cases?"""

import math
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

from tracker.analysis.contrast import SURE, Contrast
from tracker.analysis.outputs import SURELY_ROUNDING, size
from tracker.domain.findings import Ends, Finding, Obstacle, Outcome, Variant
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.investigate import outputs, search
from tracker.investigate.trials import STEP_SHARE, Target, TrialLog

RETRIES = 2  # of a new failure
ALONE, MOST_ALONE = 3, 12  # trials of a commit that has nothing to be compared with
WORTH_BLAME = 0.02  # of the level
BY_CHANCE = 0.001  # A commit is blamed only if a second mode would give its slow trials less often.
MOST_FOR_A_MODE = 12  # trials
MOST_CROSS_CHECKS = 3  # trials of a commit; the first is usually enough


class Conclusion(NamedTuple):
    outcome: Outcome
    obstacle: Obstacle = ""


@dataclass(frozen=True)
class Confirmer:
    log: TrialLog
    affected: Sequence[AffectedSeries]  # one for each case, the clearest first
    recurring: Container[AffectedSeries] = ()  # those whose like jump was refuted a few points before
    # For a series, the values of its last ordinary nights, and of the trials that were made on them.
    earlier: Callable[[AffectedSeries], Sequence[float]] = lambda _: ()
    # The finding's ends, moved apart to take in all the commits at which a series may have changed.
    ends_for: Callable[[Ends, AffectedSeries], Ends] = lambda ends, _: ends

    def of_change(self, latest: str) -> None:
        """The clearest case decides, but the incident is dismissed only if every case is clear of it.

        `latest` is the newest commit at which the clearest case was measured.
        """
        undecided, gone = None, []
        for series in self.affected:
            self._turn_to(series)
            conclusion = self._judge(series)
            if conclusion.outcome == "unsure":
                undecided = conclusion
            elif conclusion.outcome == "gone":
                gone.append(series)
            else:
                return self._conclude(conclusion, series)
        # What has been there for nights is not dismissed by one sitting.
        has_lasted, finding = any(series.nights > 1 for series in self.affected), self.log.finding
        if has_lasted and not finding.ends.widened and latest != finding.ends.bad:
            # A noisy night just before a step looks like its first night, and the step is then further on.
            earlier = tuple(replace(each, stage="search") for each in finding.trials)
            widened = replace(finding.ends, bad=latest, widened=True)
            self.log.save(replace(finding, ends=widened, trials=earlier))
            return self.of_change(latest)
        # The nights see something that these trials do not, so the trials cannot clear it a second time.
        if again := [each for each in gone if each in self.recurring and not self._has_shown_in_trials(each)]:
            return self._conclude(Conclusion("persists", "unrepeatable"), again[0])
        otherwise = Conclusion("unsure", "noisy") if has_lasted else Conclusion("gone")
        return self._conclude(undecided or otherwise, self.affected[0])

    def of_output(self) -> None:
        """A real change in any one case decides. So each is tried before it is called rounding or chance."""
        judged: list[tuple[outputs.Verdict, AffectedSeries]] = []
        for series in self.affected:
            assert series.output is not None
            change, is_rounding = series.output, any(verdict.degree for verdict, _ in judged)
            if is_rounding and size(change.baseline, change.found) <= SURELY_ROUNDING:
                continue
            self._turn_to(series)
            verdict = outputs.judge(self.log, Target.of(series), change, self._obstacle(), series.nights > 1)
            judged.append((verdict, series))
            if verdict.degree == "real":
                break
        verdict, series = max(judged, key=lambda each: each[0].weight)
        self._turn_to(series)
        assert series.output is not None
        outputs.take_in(self.log, verdict, Target.of(series), series.output)
        self._conclude(Conclusion(verdict.outcome, verdict.obstacle), series)

    def of_failure(self) -> None:
        flaky, broken = [], []
        for series in self.affected:
            values = self._retry(Target.of(series))
            if 0 in values:
                flaky.append(series.case)
            if all(values):
                broken.append(series)
        confirmation = replace(self.log.finding.confirmation, flaky=tuple(flaky))
        self.log.finding = replace(self.log.finding, confirmation=confirmation)
        if broken:
            self._turn_to(broken[0])
            self._conclude(self._cause_of_failure(Target.of(broken[0])), broken[0])
        elif flaky:
            self._conclude(Conclusion("flaky"), self.affected[0])
        else:
            self._conclude(Conclusion("unsure", self._obstacle() or "unbuildable"), self.affected[0])

    def _turn_to(self, series: AffectedSeries) -> None:
        self.log.finding = replace(self.log.finding, ends=self.ends_for(self.log.finding.ends, series))

    def _judge(self, series: AffectedSeries) -> Conclusion:
        log, good, bad = self.log, self.log.good, self.log.bad
        target, before = Target.of(series, log.finding.sought.is_gain), series.levels.before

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
                    return self._beside_the_machine(target, series)
                if ends == "no_worse" and not is_slow(new):
                    return Conclusion("gone")
                return Conclusion("unsure", "noisy")
            obstacle = "unbuildable"
        # There is no good commit to set beside the bad one, so it is compared with the baseline.
        for trials in range(ALONE, MOST_ALONE + 1):
            if None in (values := log.repeat(target, bad, "retry", trials)):
                return Conclusion("unsure", obstacle or "unbuildable")
            if not is_slow(log.level(target, bad, "retry")):
                return Conclusion("gone")
            if self._has_left_the_baseline(target, series, values):
                return Conclusion("machine") if good == bad else Conclusion("persists", obstacle)
        return Conclusion("unsure", "noisy")

    def _has_left_the_baseline(
        self, target: Target, series: AffectedSeries, values: Sequence[float | None]
    ) -> bool:
        """A baseline of a few nights may have been lucky. It then lies within the scatter of these trials."""
        before = series.levels.before
        earlier = self.earlier(series) or [before]
        old = [target.sign * (each - median(earlier) + before) for each in earlier]
        new = [target.sign * each for each in values if each is not None]
        return Contrast.of(old, new, target.least).above(0) >= SURE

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
            own = log.values(target, log.bad, "confirm") + log.values(target, log.bad, "retry")
            count, slow = len(own), sum(map(is_slow, own))
            chance = sum(
                math.comb(count, n) * share**n * (1 - share) ** (count - n) for n in range(slow, count + 1)
            )
            if chance < BY_CHANCE or count >= MOST_FOR_A_MODE:
                return chance < BY_CHANCE or slow == count
            log.trial(target, log.bad, "retry")

    def _has_shown_in_trials(self, series: AffectedSeries) -> bool:
        """Then it does repeat on demand, by chance, and the nights see nothing that trials do not."""
        before, after = series.levels
        values = [*trial_values(self.log.finding, series), *self.earlier(series)]
        slow = [each for each in values if abs(each - after) < abs(each - before)]
        return len(slow) > 1  # The refuted night is one.

    def _beside_the_machine(self, target: Target, series: AffectedSeries) -> Conclusion:
        """Both ends are slow. A slower machine must not hide a smaller loss in the code."""
        log, nights = self.log, series.levels
        finer = min(target.least, max(2 * STEP_SHARE * target.least, WORTH_BLAME * abs(nights.before)))
        if log.confirm(replace(target, least=finer), log.good, log.bad) != "worse":
            # Trials that are far slower than the bad night was have measured something else.
            old = log.level(target, log.good, "confirm") or 0
            if target.sign * (old - nights.after) > 2 * abs(nights.after - nights.before):
                return Conclusion("unsure", "other_level")
            if not self._has_left_the_baseline(target, series, log.values(target, log.good, "confirm")):
                return Conclusion("unsure", "noisy")
            return Conclusion("machine")
        log.finding = replace(log.finding, confirmation=replace(log.finding.confirmation, machine_too=True))
        return Conclusion("code")

    def _retry(self, target: Target) -> list[float | None]:
        """Try the bad commit for as long as it fails, up to RETRIES times. A failure has the value 1."""
        bad = self.log.bad
        while len(values := self.log.values(target, bad, "retry")) < RETRIES and all(values):
            self.log.trial(target, bad, "retry")
        return values

    def _cause_of_failure(self, target: Target) -> Conclusion:
        """The case fails every time at the bad commit. The good commit says why."""
        good, obstacle = self.log.good, self._obstacle()
        if good == self.log.bad:
            return Conclusion("machine")
        if not good.sha or obstacle:
            return Conclusion("persists", obstacle)
        self.log.match_packages(good, self.log.bad)
        failures = self.log.repeat(target, good, "retry", RETRIES)
        if None in failures:
            return Conclusion("persists", "unbuildable")
        if all(failures):
            return Conclusion("machine")
        return Conclusion("persists" if any(failures) else "code")

    def _obstacle(self) -> Obstacle:
        """Why the good commit cannot be set beside the bad one, if so."""
        good, bad = self.log.good.sha, self.log.bad.sha
        return "" if good in ("", bad) else self.log.runner.source.obstacle(good, bad)

    def _conclude(self, conclusion: Conclusion, series: AffectedSeries) -> None:
        finding = self.log.finding
        if conclusion.outcome == "machine" and finding.ends.has_untried_edits:
            conclusion = Conclusion("persists", "edited")
        concluded = replace(
            finding.with_outcome(conclusion.outcome),
            sought=Target.of(series, finding.sought.is_gain).sought,
            obstacle=conclusion.obstacle,
            is_final=conclusion.outcome not in ("code", "machine"),  # These two are then searched.
        )
        self.log.save(concluded)


def trial_values(finding: Finding, series: AffectedSeries) -> list[float]:
    """What the finding's trials measured of the series, at any commit as it is."""
    trials = finding.trials_of(series.case, series.metric)
    return [each.value for each in trials if each.variant.is_plain and each.value is not None]


def unchecked(incident: Incident, finding: Finding) -> list[AffectedSeries]:
    """A finding comes from one case. These are the others that are yet to be measured at its cause."""
    blames_machine = finding.outcome == "machine" and finding.ends.good != finding.ends.bad
    if finding.is_rounding or not (finding.culprits or blames_machine):
        return []
    known = {finding.sought.case, *finding.confirmation.alike, *finding.confirmation.apart}
    return [series for series in incident.current if series.case not in known]


def cross_check(log: TrialLog, series: AffectedSeries) -> None:
    """See whether the finding holds for this case too."""
    known = log.finding.confirmation
    if _holds(log, series, trials=1) or _holds(log, series, MOST_CROSS_CHECKS):
        known = replace(known, alike=(*known.alike, series.case))
    else:
        known = replace(known, apart=(*known.apart, series.case))
    log.save(replace(log.finding, confirmation=known))


def _holds(log: TrialLog, series: AffectedSeries, trials: int) -> bool:
    """Whether the case makes at least half of its step where the finding puts the cause."""
    culprits, target = log.finding.culprits, Target.of(series, log.finding.sought.is_gain)

    def level(sha: str) -> float | None:
        log.repeat(target, Variant(sha), "cross_check", trials)
        return log.level(target, Variant(sha), "cross_check")

    def has_moved(old: float | None, new: float | None, share: float) -> bool:
        """Nothing is blamed for a case that cannot be measured there."""
        if old is None or new is None:
            return False
        return target.sign * (new - old) >= share * target.least

    if not culprits:
        return has_moved(0 if series.output else series.levels.before, level(log.good.sha), share=1)
    whole = sum(abs(each.after - each.before) for each in culprits) or 1
    return any(
        has_moved(level(each.parent), level(each.sha), share=abs(each.after - each.before) / whole)
        for each in culprits
    )
