"""What `--format json` prints for incidents, findings and comparisons.

Scripts rely on these fields: add new ones freely, but never rename or remove one.
The rows of `export` and `history` are in export.py.
"""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date

from tracker.domain.comparison import Compared, Comparison
from tracker.domain.decisions import Decision
from tracker.domain.findings import Finding, Narrowed, Profiles, SearchTrial
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.outputs import Divergence, OutputChange, step_at
from tracker.domain.packages import PackageChange
from tracker.domain.sensitivity import Sensitivity
from tracker.report import finding_text, incident_text, package_text, why_text
from tracker.report.comparison import measured
from tracker.report.phrases import Phrases

Fields = dict[str, object]


def of_incident(incident: Incident, say: Phrases) -> Fields:
    search = of_finding(incident.finding) if incident.finding else None
    return {
        "id": incident.id,
        "kind": incident.kind,
        "state": incident.state,
        "opened_on": incident.opened_on,
        "closed_on": incident.closed_on,
        "closed_because": "accepted" if incident.state == "accepted" else incident.ending,
        "merged_into": incident.merged_into,
        "split_from": incident.split_from,
        "testbed": incident.testbed,
        "cause": incident.cause,
        "good_commit": incident.good.sha if incident.good else None,
        "bad_commit": incident.bad.sha,
        "culprit": search["culprit"] if search else None,
        "narrowed": search["narrowed"] if search else None,
        "diverges": search["diverges"] if search else None,
        "search": search,
        "summary": incident_text.summary(incident, say, quote=str),
        "note": incident.note or None,
        "closed_by": incident.signature.by if incident.signature else None,
        "closed_at": f"{incident.signature.at.isoformat()}Z" if incident.signature else None,
        "branch": incident.line or None,
        "environment": {name: {"before": old, "after": new} for name, old, new in incident.differences},
        "packages": _of_packages(package_text.moved(incident), incident.finding),
        "changes": [_of_affected_series(series) for series in incident.members],
    }


def of_incident_with_events(incident: Incident, events: Sequence[tuple[date, str]], say: Phrases) -> Fields:
    """One entry of `tracker incidents`."""
    fields = of_incident(incident, say)
    fields["events"] = [{"night": night, "event": kind} for night, kind in events]
    return fields


def _of_affected_series(series: AffectedSeries) -> Fields:
    return {
        "case": series.case,
        "metric": series.metric.name if series.metric else None,
        "before": series.before,
        "after": series.after,
        "unit": series.metric.unit if series.metric else None,
        "flaky": series.flaky,
        "recovered_on": series.ended_on,
        "ended_because": series.ending,
        **({"output": _of_output(series.output)} if series.output else {}),
    }


def _of_output(change: OutputChange) -> Fields:
    """Two curves with the step of each loss, or two digests."""
    old, new = change.baseline, change.found
    steps = None if isinstance(new, str) else list(map(step_at, range(max(len(old), len(new)))))
    return {"steps": steps, "baseline": old, "found": new, "size": change.size}


def of_divergence(found: Divergence | None) -> Fields | None:
    if found is None:
        return None
    return {
        "step": found.step,
        "module": found.module,
        "part": found.part,
        "part_step": found.part_step,
        "parameter": found.name if found.part in ("weights", "gradient", "update") else None,
        "caller": found.caller,
        "max_abs_diff": found.max_abs_diff,
        "cosine": found.cosine,
    }


def of_finding(finding: Finding) -> Fields:
    """The output of `tracker bisect`, and an incident's `search`."""
    unsettled, profiles = finding_text.unsettled_range(finding), finding.profiles
    return {
        "verdict": finding.verdict,
        "culprit": finding.culprits[0].sha if finding.culprits else None,
        "culprits": [culprit.sha for culprit in finding.culprits],
        "steps": [
            asdict(culprit) | {"pull_request": finding_text.pull_request(culprit.subject)}
            for culprit in finding.culprits
        ],
        "narrowed": _of_narrowed(finding.narrowed) if finding.narrowed else None,
        "diverges": of_divergence(finding.divergence),
        "degree": finding.confirmation.degree,
        "range": {"good": unsettled.good, "bad": unsettled.bad} if unsettled else None,
        "outcome": finding.outcome,
        "obstacle": finding.obstacle or None,
        "case": finding.sought.case or None,
        "metric": finding.sought.metric or None,
        "trials": [of_trial(trial) for trial in finding.plain_trials],
        "operators": [asdict(operator) for operator in profiles.operators] if profiles else [],
        "traces": list(profiles.traces) if profiles else [],
        "explanations": _of_explanations(profiles),
        "counts": [asdict(each) for each in finding.counts],
        "packages": _of_packages(finding.packages.moved if finding.packages else (), finding),
        "improvement": finding.sought.is_gain,
        "fix": of_finding(finding.fix) if finding.fix else None,
    }


def _of_narrowed(narrowed: Narrowed) -> Fields:
    patch = narrowed.patch
    return {
        "commit": narrowed.commit,
        "hunks": [{"path": each.path, "line": each.line, "lines": each.lines} for each in narrowed.hunks],
        "share": narrowed.share,
        "trials": narrowed.trials,
        "subject": narrowed.subject,
        "author": narrowed.author,
        "submodule": narrowed.submodule or None,
        "of_hunks": narrowed.of_hunks,
        "obstacle": narrowed.obstacle or None,
        "patch": {"tip": patch.tip, "outcome": patch.outcome, "before": patch.before, "after": patch.after}
        if patch
        else None,
    }


def of_trial(trial: SearchTrial) -> Fields:
    return {
        "case": trial.case,
        "sha": trial.variant.sha,
        "stage": "vouch" if trial.stage == "cross_check" else trial.stage,  # as it was released
        "value": trial.value,
        "reason": trial.reason,
        "metric": trial.metric,
        "unit": trial.unit,
        "counts": trial.counts,
        "packages": trial.packages,
    }


def _of_packages(moved: Sequence[PackageChange], finding: Finding | None) -> list[Fields]:
    """`before` and `after` were installed. A blamed package also has the two versions next to its change."""
    blamed = {each.name: each for each in finding.blamed_packages} if finding else {}
    found = []
    for each in moved:
        fields = asdict(each) | {"blamed": each.name in blamed}
        if narrowed := blamed.get(each.name):
            fields |= {"last_good": narrowed.before, "first_bad": narrowed.after}
        found.append(fields)
    return found


def of_decision(decision: Decision) -> Fields:
    """One entry of `tracker exclude --list` or `tracker retire --list`."""
    selector, undone = decision.selector, decision.undone
    return {
        "id": decision.id,
        "date": selector.night,
        "commit": selector.commit or None,
        "testbed": selector.testbed or None,
        "cases": list(selector.cases),
        "note": decision.note,
        "by": decision.signature.by,
        "at": f"{decision.signature.at.isoformat()}Z",
        "undone_by": undone.by if undone else None,
        "undone_at": f"{undone.at.isoformat()}Z" if undone else None,
    }


def of_stored_row(row: Compared) -> Fields:
    """One row of `tracker compare`."""
    return {
        "testbed": row.testbed,
        "case": row.case,
        **_of_figures(row),
        "base_status": row.base_status,
        "head_status": row.head_status,
        "judged": row.difference.verdict,
    }


def of_measured_row(row: Compared, comparison: Comparison) -> Fields:
    """One row of `tracker compare --measure`. Like the change, the interval is a share of the base."""
    base = row.difference.before
    interval = None
    if base and row.interval:
        interval = [end / abs(base) for end in row.interval]
    return {
        "case": row.case,
        **_of_figures(row),
        "interval": interval,
        "verdict": measured.verdict(row),
        "trials": row.trials,
        "base_status": row.base_status,
        "head_status": row.head_status,
        "reason": str(row.reason) or None,
        "degree": row.output.degree if row.output else None,
        "identical": row.output.is_identical if row.output else None,
        "diverges": of_divergence(row.output.divergence if row.output else None),
        "benchmark_files": list(comparison.benchmark_files),
        "packages": [asdict(each) for each in comparison.packages],
        "explanations": _of_explanations(row.profiles),
        "operators": [asdict(each) for each in row.profiles.operators] if row.profiles else [],
    }


def _of_explanations(profiles: Profiles | None) -> list[Fields]:
    found = profiles.explanations or () if profiles else ()
    return [asdict(each) | {"text": why_text.explanation(each, Phrases("en"), str)} for each in found]


def _of_figures(row: Compared) -> Fields:
    """The fields that a stored and a measured comparison share."""
    metric = row.metric
    return {
        "metric": metric.name if metric else None,
        "unit": metric.unit if metric else None,
        "better": metric.better if metric else None,
        "base": row.difference.before,
        "head": row.difference.after,
        "change": row.difference.change,
    }


def of_sensitivity(found: Sensitivity) -> dict[str, object]:
    testbed, case, metric = found.key
    return {
        "testbed": testbed.name,
        "case": case.name,
        "metric": metric.name,
        "detects": found.detects,
        "floor": found.floor,
        "noise": found.noise,
        "too_noisy": found.is_too_noisy,
        "remedy": found.remedy,
    }
