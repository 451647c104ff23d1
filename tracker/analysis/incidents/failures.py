"""Follow one case's passes and failures from night to night."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby, takewhile

from tracker.analysis.series import SeriesTable
from tracker.domain.incidents import AffectedSeries
from tracker.domain.series import Place

FLAKY_WITHIN = timedelta(days=7)  # failing again so soon after a recovery is the same trouble
STEADY = 3  # passes in a row that end flakiness


class CaseView:
    """How one case had ended on each commit, as known on one night."""

    def __init__(self, table: SeriesTable, case: int, night: int) -> None:
        self.table, self.case = table, table.cases[case].case
        rows = table.results
        own = rows.of(case, night)
        own = own[table.has_ended[rows.outcomes[own]]].tolist()
        # Of tied commits, one that failed counts.
        self.rows = [max(tied, key=self._has_failed) for _, tied in groupby(own, lambda row: rows.ranks[row])]
        self.is_failing = self._has_failed(self.rows[-1])
        self.streak = list(
            takewhile(lambda row: self._has_failed(row) == self.is_failing, reversed(self.rows))
        )

    def begin(self) -> AffectedSeries:
        bad, earlier = self.streak[-1], self.rows[: -len(self.streak)]
        return AffectedSeries(
            self.case.name,
            self.case.identity,
            good=self._place(earlier[-1]) if earlier else None,
            bad=self._place(bad),
            since=self._place(self.rows[-1]),
            nights=len(self._streak_nights()),
            reason=self._reason(),
            differences=self.table.differences(self.table.results, earlier[-1], bad) if earlier else (),
        )

    def follow(self, failure: AffectedSeries, night: date) -> AffectedSeries:
        if self.is_failing:
            nights = self._nights_failing(failure)
            flaky = (failure.flaky or failure.ending == "recovered") and nights < STEADY
            newest = self._place(self.rows[-1])
            return replace(
                failure,
                nights=nights,
                flaky=flaky,
                reason=self._reason(),
                since=newest,
                ended_on=None,
                ending=None,
            )
        if failure.ended_on:
            return replace(failure, ending="recovered") if failure.ending == "unmeasured" else failure
        if any(self._place(row) == failure.bad for row in self.streak):  # measured again, and it passed
            return replace(failure, nights=0, ended_on=night, ending="withdrawn")
        if failure.flaky and len(self.streak) < STEADY:
            return replace(failure, nights=0)
        return replace(failure, nights=0, ended_on=night, ending="recovered")

    def _nights_failing(self, failure: AffectedSeries) -> int:
        """The record counts on where the failure is older than the nights in view."""
        nights = self._streak_nights()
        if len(self.streak) < len(self.rows) or failure.since is None:
            return len(nights)
        return max(len(nights), failure.nights + sum(night > failure.since.night for night in nights))

    def _streak_nights(self) -> set[date]:
        return {self._place(row).night for row in self.streak}

    def _has_failed(self, row: int) -> bool:
        return self.table.outcome(self.table.results, row).status.is_failure

    def _reason(self) -> str:
        return str(self.table.outcome(self.table.results, self.rows[-1]).reason)

    def _place(self, row: int) -> Place:
        return self.table.place(self.table.results, row)


def continues(failure: AffectedSeries, night: date, is_accepted: bool) -> bool:
    """Whether a failure tonight would be more of this one. Steady passes end an acceptance."""
    if failure.ended_on is None or failure.ending == "unmeasured":
        return True
    return night - failure.ended_on <= (timedelta(STEADY - 1) if is_accepted else FLAKY_WITHIN)
