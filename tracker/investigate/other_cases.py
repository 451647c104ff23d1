"""A finding comes from one case. See whether it also holds for each other case of the incident."""

from dataclasses import replace

from tracker.domain.findings import Finding
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.investigate.trials import Inquiry, Question

MOST = 3  # trials of a commit; the first is usually enough


def unchecked(incident: Incident, finding: Finding) -> list[AffectedSeries]:
    """Those that a cause would be claimed for, with no trial of their own."""
    has_claim = bool(finding.culprits) or (finding.outcome == "machine" and finding.good != finding.bad)
    known = {finding.case, *finding.alike, *finding.apart}
    return [member for member in incident.current if has_claim and member.case not in known]


def check(inquiry: Inquiry, member: AffectedSeries) -> None:
    finding = inquiry.finding
    before, after = member.levels
    question = Question(member.bench_case, member.metric)
    whole = sum(abs(each.after - each.before) for each in finding.culprits)

    def level(sha: str, trials: int) -> float | None:
        inquiry.repeat(question, sha, "vouch", trials)
        return inquiry.level(question, sha, "vouch")

    def moved(old: float | None, new: float | None, share: float) -> bool:
        """A case that cannot be measured there has nothing against the finding."""
        return old is None or new is None or question.sign * (new - old) >= share * abs(after - before) / 2

    def holds(trials: int) -> bool:
        if not finding.culprits:
            return moved(before, level(finding.good, trials), 1)
        return any(
            moved(
                level(each.parent, trials),
                level(each.sha, trials),
                abs(each.after - each.before) / (whole or 1),
            )
            for each in finding.culprits
        )

    if holds(1) or holds(MOST):
        inquiry.update(replace(inquiry.finding, alike=(*inquiry.finding.alike, member.case)))
    else:
        inquiry.update(replace(inquiry.finding, apart=(*inquiry.finding.apart, member.case)))
