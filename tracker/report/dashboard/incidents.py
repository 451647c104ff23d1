"""One incident as it stood on some night, as JSON."""

from collections.abc import Sequence

from tracker.domain import units
from tracker.domain.findings import Finding
from tracker.domain.incidents import Incident
from tracker.report import incident_text, json_fields
from tracker.report.dashboard import searches, words
from tracker.report.phrases import Phrases


def fields(incident: Incident, repo_url: str, languages: Sequence[Phrases]) -> dict[str, object]:
    """What `tracker incidents` prints, where on a chart each change begins, and the incident in words."""
    finding = incident.finding or Finding()
    return json_fields.of_incident(incident, languages[0]) | {
        "command": incident_text.command(incident),
        "suitesUrl": finding.ends.suites_url,
        "starts": [{"night": str(each.bad.night), "sha": each.bad.sha} for each in incident.members],
        "searched": _search(incident, finding),
        "fixSearched": _search(incident, finding.fix) if finding.fix else None,
        "words": {say.lang: words.of_incident(incident, repo_url, say) for say in languages},
    }


def _search(incident: Incident, finding: Finding) -> dict[str, object] | None:
    metrics = (each.metric for each in incident.affected if each.case == finding.sought.case)
    metric = next((each for each in metrics if each and each.name == finding.sought.metric), None)
    if finding.sought.metric and not metric:  # The case has been renamed since.
        metrics = (each.metric for each in incident.affected)
        metric = next((each for each in metrics if each and each.name == finding.sought.metric), None)
    commits = searches.in_order(finding, metric)
    if not commits:
        return None
    kind = "speed" if metric and units.kind(metric.unit) not in (None, "bytes") else "level"
    return {
        "case": finding.sought.case,
        "metric": finding.sought.metric,
        "unit": metric.unit if metric else "",
        "kind": kind if metric else "failure",
        "suitesUrl": finding.ends.suites_url,
        "isGain": finding.sought.is_gain,
        "isBisected": len(commits) > 2 or bool(finding.culprits),
        "commits": [
            {
                "sha": each.sha,
                "subject": each.subject,
                "roles": each.roles,
                "untriedBefore": each.untried_before,
                "level": each.level,
                "isBad": each.is_bad,
                "trials": [json_fields.of_trial(trial) for trial in each.trials],
            }
            for each in commits
        ],
    }
