"""Settle a night's incidents by measuring again: is it real, is it the code, and which commit?"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from tracker.analysis import history
from tracker.analysis.incidents.findings import names_of
from tracker.config.settings import Settings
from tracker.domain.findings import Filed, Finding, Obstacle, Outcome
from tracker.domain.incidents import Incident, Member
from tracker.domain.results import Case, Run
from tracker.jobs import analysing, clarity, vouching
from tracker.jobs.explaining import explained
from tracker.jobs.inquiry import Inquiry, Question
from tracker.jobs.lab import Lab, OutOfBudget
from tracker.jobs.progress import Progress
from tracker.measure.git import NoRange, Repository
from tracker.store import findings, reading
from tracker.store.database import Database

RETRIES = 2  # of a new failure
ALONE = 3  # trials of a commit that has nothing to be compared with
WORTH_BLAME = 0.02  # of the level
STEP_SHARE = 0.2  # a culprit accounts for at least so much of the whole change


def is_settled(incident: Incident) -> bool:
    finding = incident.finding
    return finding is not None and finding.is_final and not vouching.unchecked(incident, finding)


def unsettled(database: Database, settings: Settings, run: Run, cases: Sequence[str]) -> list[Incident]:
    """Those of the run's testbed that touch one of `cases`, the plans that can be measured again."""
    if not run.tracked or not settings.search_budget_s:
        return []
    return [
        incident
        for incident in analysing.incidents_on(database, settings, run.night)
        if incident.is_active
        and incident.kind != "improvement"
        and (incident.testbed, incident.fingerprint) == (run.testbed.name, run.testbed.fingerprint)
        and not is_settled(incident)
        and any(f"{member.case}/".startswith(f"{name}/") for member in incident.current for name in cases)
    ]


def investigate(
    database: Database,
    settings: Settings,
    night: date,
    incidents: Sequence[Incident],
    progress: Progress,
    anew: bool = False,
) -> Iterator[tuple[Incident, Finding]]:
    """Every incident is confirmed before any is bisected. Yields each finding as it changes for readers.

    `anew` starts from nothing, and replaces an earlier finding only with a finished one.
    """
    with Lab.open(settings, progress) as lab:
        seen: set[str] = set()
        while incidents:
            cases = [_Case(database, lab, night, incident, anew and not seen) for incident in incidents]
            for work in (_Case.confirm, _Case.bisect, _Case.vouch):
                for case in cases:
                    yield case.incident, work(case)
            seen |= {incident.key for incident in incidents}
            split_off = analysing.incidents_on(database, settings, night)
            incidents = [
                i
                for i in split_off
                if i.key.rpartition("|")[0] in seen
                and i.key not in seen
                and i.is_active
                and not is_settled(i)
            ]


@dataclass
class _Case:
    database: Database
    lab: Lab
    night: date
    incident: Incident
    anew: bool

    def __post_init__(self) -> None:
        incident, settings = self.incident, self.lab.settings
        self.members = clarity.clearest_first(self.database, settings, incident, self.night)
        self.repository = Repository.open(settings.repo) if settings.repo else None
        new = Finding(
            good=self._in_full(incident.good.sha if incident.good else ""),
            bad=self._in_full(incident.bad.sha),
        )
        self.inquiry = Inquiry(self.lab, new if self.anew else incident.finding or new, self._save)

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
        left = vouching.unchecked(self.incident, inquiry.finding) if inquiry.finding.is_final else []
        with self._within_budget():
            for member in (each for each in self.members if each in left):
                vouching.check(inquiry, member)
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
        only, aliases = self.members[0].case.__eq__, self.lab.settings.aliases
        with self.database.read() as connection:
            runs = reading.runs(connection, self.incident.bad.night, self.night, only=only, aliases=aliases)
            own = [run for run in runs if run.testbed.name == self.incident.testbed]
        measured = history.in_order([run for run in own if any(each.points for each in run.results)])
        return self._in_full(measured[-1].revision.sha) if measured else self.inquiry.finding.bad

    def _judge(self, member: Member) -> tuple[Outcome, Obstacle]:
        assert member.before is not None and member.after is not None
        inquiry, good, bad = self.inquiry, self.inquiry.finding.good, self.inquiry.finding.bad
        question = Question(_case(member), member.metric, abs(member.after - member.before) / 2)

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
            question = Question(_case(member), None)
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
        question = Question(_case(broken[0]), None)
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

    def _conclude(self, outcome: Outcome, obstacle: Obstacle, member: Member) -> None:
        finding = replace(
            self.inquiry.finding, outcome=outcome, obstacle=obstacle, is_final=outcome != "code"
        )
        self.inquiry.update(replace(finding, case=member.case, metric=member.key[2]))

    def _question_of(self, finding: Finding) -> Question:
        member = next(
            m for m in self.incident.members if (m.case, m.key[2]) == (finding.case, finding.metric)
        )
        if member.metric is None:
            return Question(_case(member), None)
        question = Question(_case(member), member.metric)
        old, new = (self.inquiry.level(question, sha, "confirm") or 0 for sha in (finding.good, finding.bad))
        return replace(question, least=STEP_SHARE * abs(new - old))

    def _in_full(self, sha: str) -> str:
        """Imported history may have only the first digits."""
        return (sha and self.repository and self.repository.find(sha)) or sha

    def _save(self, finding: Finding) -> None:
        incident = self.incident
        if self.anew and incident.finding and not finding.is_final:
            return
        with self.database.write() as connection:
            findings.file(
                connection, Filed(self.night, incident.testbed, incident.kind, names_of(incident), finding)
            )


def _case(member: Member) -> Case:
    return Case(member.case, member.identity)
