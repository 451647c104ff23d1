"""Settle a night's incidents by measuring again: is it real, is it the code, and which commit?"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from tracker.domain.findings import Finding, Obstacle, Outcome
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.progress import Progress
from tracker.domain.results import Run
from tracker.domain.series import CaseKey
from tracker.history import History
from tracker.investigate import other_cases, pick_case
from tracker.investigate.profiles import explained
from tracker.investigate.runner import Lab, OutOfBudget
from tracker.investigate.trials import Inquiry, Question
from tracker.measure.revisions.git import NoRange, Repository

RETRIES = 2  # of a new failure
ALONE = 3  # trials of a commit that has nothing to be compared with
WORTH_BLAME = 0.02  # of the level
STEP_SHARE = 0.2  # a culprit accounts for at least so much of the whole change


def is_settled(incident: Incident) -> bool:
    finding = incident.finding
    return finding is not None and finding.is_final and not other_cases.unchecked(incident, finding)


def unsettled(history: History, run: Run, cases: Sequence[str]) -> list[Incident]:
    """Those of the run's testbed that touch one of `cases`, the plans that can be measured again."""
    if not run.tracked or not history.settings.search_budget_s:
        return []
    return [
        incident
        for incident in history.incidents(run.night)
        if incident.is_active
        and incident.kind != "improvement"
        and (incident.testbed, incident.fingerprint) == (run.testbed.name, run.testbed.fingerprint)
        and not is_settled(incident)
        and any(f"{member.case}/".startswith(f"{name}/") for member in incident.current for name in cases)
    ]


def investigate(
    history: History,
    night: date,
    incidents: Sequence[Incident],
    progress: Progress,
    anew: bool = False,
) -> Iterator[tuple[Incident, Finding]]:
    """Every incident is confirmed before any is bisected. Yields each finding as it changes for readers.

    `anew` starts from nothing, and replaces an earlier finding only with a finished one.
    """
    with Lab.open(history.settings, progress) as lab:
        seen: set[int] = set()
        while incidents:
            cases = [_Case(history, lab, night, incident, anew and not seen) for incident in incidents]
            for work in (_Case.confirm, _Case.bisect, _Case.vouch):
                for case in cases:
                    yield case.incident, work(case)
            seen |= {incident.id for incident in incidents}
            incidents = [
                each
                for each in history.incidents()
                if each.split_from in seen and each.id not in seen and each.is_active and not is_settled(each)
            ]


@dataclass
class _Case:
    history: History
    lab: Lab
    night: date
    incident: Incident
    anew: bool

    def __post_init__(self) -> None:
        incident, settings = self.incident, self.lab.settings
        self.table = self.history.table(
            self.night, self.night, {each.case for each in incident.current}.__contains__
        )
        self.members = pick_case.clearest_first(self.history, self.table, incident, self.night)
        self.repository = Repository.open(settings.repo) if settings.repo else None
        new = Finding(
            good=self._in_full(incident.good.sha if incident.good else ""),
            bad=self._in_full(incident.bad.sha),
        )
        finding = incident.finding
        # A search cannot go on once its series has left the incident. It starts over with one that is left.
        is_orphan = (
            finding is not None and not finding.is_final and finding.case and not self._searched(finding)
        )
        self.inquiry = Inquiry(self.lab, new if self.anew or is_orphan else finding or new, self._save)

    def confirm(self) -> Finding:
        if self.inquiry.finding.outcome == "unsure" and not self.inquiry.finding.is_final:
            self.lab.progress.note(f"Measuring incident {self.incident.id} again.")
            with self._within_budget():
                self._retry() if self.incident.kind == "failure" else self._remeasure()
        return self.inquiry.finding

    def bisect(self) -> Finding:
        inquiry, finding = self.inquiry, self.inquiry.finding
        if finding.outcome != "code" or finding.is_final or self.repository is None:
            return finding
        question = self._question_of(finding)
        with self._within_budget():
            try:
                if finding.verdict is None:
                    inquiry.bisect(question, self.repository.first_parent_range(finding.good, finding.bad))
                    inquiry.save(inquiry.finding)
            except NoRange as error:
                self.lab.progress.note(str(error))
                inquiry.finding = replace(finding, obstacle=error.obstacle)
            if inquiry.finding.obstacle == "budget":
                inquiry.finding = replace(inquiry.finding, obstacle="")
            inquiry.update(replace(explained(self.lab, question, inquiry.finding), is_final=True))
        return inquiry.finding

    def vouch(self) -> Finding:
        inquiry = self.inquiry
        left = other_cases.unchecked(self.incident, inquiry.finding) if inquiry.finding.is_final else []
        with self._within_budget():
            for member in (each for each in self.members if each in left):
                other_cases.check(inquiry, member)
            if left and inquiry.finding.obstacle == "budget":
                inquiry.update(replace(inquiry.finding, obstacle=""))
        return inquiry.finding

    @contextlib.contextmanager
    def _within_budget(self) -> Iterator[None]:
        try:
            yield
        except OutOfBudget:
            self.inquiry.update(replace(self.inquiry.finding, obstacle="budget"))

    def _remeasure(self) -> None:
        """The clearest case decides, but the incident is dismissed only if every case is clear of it."""
        undecided: tuple[Outcome, Obstacle] | None = None
        for member in self.members:
            outcome, obstacle = self._judge(member)
            if outcome not in ("gone", "unsure"):
                return self._conclude(outcome, obstacle, member)
            undecided = (outcome, obstacle) if outcome == "unsure" else undecided
        # What has been there for nights is not dismissed by one sitting.
        lasted = any(member.nights > 1 for member in self.members)
        finding = self.inquiry.finding
        if lasted and not finding.widened and (latest := self._latest_commit()) != finding.bad:
            # A noisy night just before a step looks like its first night, and the step is then further on.
            earlier = tuple(replace(each, stage="search") for each in finding.trials)
            self.inquiry.update(replace(finding, bad=latest, widened=True, trials=earlier))
            return self._remeasure()
        return self._conclude(
            *undecided or (("unsure", "noisy") if lasted else ("gone", "")), self.members[0]
        )

    def _latest_commit(self) -> str:
        """At which the clearest case was measured."""
        table = self.table
        case = table.case_numbers.get(CaseKey(self.incident.machine, self.members[0].bench_case))
        passed = (
            []
            if case is None
            else [row for row in table.results.of(case) if table.is_ok[table.results.outcomes[row]]]
        )
        return (
            self._in_full(table.place(table.results, passed[-1]).sha) if passed else self.inquiry.finding.bad
        )

    def _judge(self, member: AffectedSeries) -> tuple[Outcome, Obstacle]:
        assert member.before is not None and member.after is not None
        inquiry, good, bad = self.inquiry, self.inquiry.finding.good, self.inquiry.finding.bad
        question = Question(member.bench_case, member.metric, abs(member.after - member.before) / 2)

        finer = min(question.least, max(2 * STEP_SHARE * question.least, WORTH_BLAME * abs(member.before)))

        def is_slow(level: float | None) -> bool:
            return level is not None and question.sign * (level - (member.before or 0)) >= question.least

        obstacle = self._obstacle()
        if good != bad and not obstacle:
            ends = inquiry.confirm(question, good, bad)
            if ends == "worse":
                return "code", ""
            if None not in inquiry.values(question, good, "confirm"):
                old, new = (inquiry.level(question, sha, "confirm") for sha in (good, bad))
                if old is None or new is None:
                    return "unsure", "unbuildable"
                if is_slow(old) and is_slow(new):
                    return self._beside_the_machine(replace(question, least=finer)), ""
                return ("gone", "") if ends == "no_worse" and not is_slow(new) else ("unsure", "noisy")
            obstacle = "unbuildable"
        values = inquiry.repeat(question, bad, "retry", ALONE)
        if None in values:
            return "unsure", obstacle or "unbuildable"
        if not is_slow(inquiry.level(question, bad, "retry")):
            return "gone", ""
        return ("machine", "") if good == bad else ("persists", obstacle)

    def _beside_the_machine(self, question: Question) -> Outcome:
        """A slower machine must not hide a smaller loss in the code."""
        inquiry = self.inquiry
        if inquiry.confirm(question, inquiry.finding.good, inquiry.finding.bad) != "worse":
            return "machine"
        inquiry.finding = replace(inquiry.finding, machine_too=True)
        return "code"

    def _retry(self) -> None:
        inquiry, good, bad = self.inquiry, self.inquiry.finding.good, self.inquiry.finding.bad
        passed, broken = [], []
        for member in self.members:
            question = Question(member.bench_case, None)
            while len(values := inquiry.values(question, bad, "retry")) < RETRIES and all(values):
                inquiry.trial(question, bad, "retry")
            passed += [member.case] * (0 in values)
            broken += [member] * all(values)
        inquiry.finding = replace(inquiry.finding, flaky=tuple(passed))
        if not broken:
            return self._conclude(
                "flaky" if passed else "unsure",
                "" if passed else self._obstacle() or "unbuildable",
                self.members[0],
            )
        if not good or good == bad or self._obstacle():
            return self._conclude("machine" if good == bad else "persists", self._obstacle(), broken[0])
        question = Question(broken[0].bench_case, None)
        values = inquiry.repeat(question, good, "retry", RETRIES)
        if None in values:
            return self._conclude("persists", "unbuildable", broken[0])
        return self._conclude(
            "machine" if all(values) else "persists" if any(values) else "code", "", broken[0]
        )

    def _obstacle(self) -> Obstacle:
        """Why the good commit cannot be set beside the bad one, if so."""
        finding = self.inquiry.finding
        if finding.good in ("", finding.bad):
            return ""
        if self.repository is None:
            return "wheel"
        if all(map(self.repository.find, (finding.good, finding.bad))):
            return ""
        return "shallow" if self.repository.is_shallow() else "vanished"

    def _conclude(self, outcome: Outcome, obstacle: Obstacle, member: AffectedSeries) -> None:
        finding = replace(
            self.inquiry.finding, outcome=outcome, obstacle=obstacle, is_final=outcome != "code"
        )
        self.inquiry.update(replace(finding, case=member.case, metric=member.metric_name))

    def _searched(self, finding: Finding) -> AffectedSeries | None:
        wanted = (finding.case, finding.metric)
        return next((each for each in self.incident.current if (each.case, each.metric_name) == wanted), None)

    def _question_of(self, finding: Finding) -> Question:
        member = self._searched(finding)
        assert member is not None
        if member.metric is None:
            return Question(member.bench_case, None)
        question = Question(member.bench_case, member.metric)
        old, new = (self.inquiry.level(question, sha, "confirm") or 0 for sha in (finding.good, finding.bad))
        return replace(question, least=STEP_SHARE * abs(new - old))

    def _in_full(self, sha: str) -> str:
        """Imported history may have only the first digits."""
        return (sha and self.repository and self.repository.find(sha)) or sha

    def _save(self, finding: Finding) -> None:
        incident = self.incident
        if self.anew and incident.finding and not finding.is_final:
            return
        self.history.file_finding(incident.id, self.night, finding)
