"""One incident as it stood on some night, with its search commit by commit, as JSON."""

from collections.abc import Collection, Iterable, Sequence
from statistics import median
from typing import Literal, NamedTuple

from tracker.domain import units
from tracker.domain.findings import Culprit, Finding, NoChange, SearchTrial
from tracker.domain.incidents import AffectedKey, AffectedSeries, Incident
from tracker.domain.metrics import Metric
from tracker.domain.series import Place
from tracker.report import incident_text, json_fields, narrowed_text
from tracker.report.dashboard import words
from tracker.report.phrases import Phrases

Role = Literal["start", "end", "parent", "culprit"]

SHRUNK = 0.85  # of its largest size. Noise resizes a change by less.


class SearchedCommit(NamedTuple):
    sha: str
    subject: str
    roles: list[Role]
    untried_before: int | None  # commits between it and the one before it in the list, if that is known
    level: float | None  # the median of its trials; for a failure, the share of them that failed
    is_bad: bool | None  # slow or failing; None where that cannot be told
    trials: list[SearchTrial]


class Peaks:
    """The largest that each confirmed change has been. An incident's record has only its present size."""

    def __init__(self) -> None:
        self._largest: dict[tuple[int, AffectedKey, Place], AffectedSeries] = {}

    def learn(self, incidents: Iterable[Incident]) -> None:
        for incident in incidents:
            for each in (each for each in incident.members if each.confirmed):
                key = incident.id, each.key, each.bad
                self._largest[key] = max(self._largest.get(key, each), each, key=lambda series: series.size)

    def of(self, incident: Incident, series: AffectedSeries) -> dict[str, float] | None:
        """Its levels then, if it has shrunk clearly since."""
        largest = self._largest.get((incident.id, series.key, series.bad), series)
        return largest.levels._asdict() if series.size < SHRUNK * largest.size else None


def fields(
    incident: Incident, peaks: Peaks, repo_url: str, languages: Sequence[Phrases]
) -> dict[str, object]:
    """What `tracker incidents` prints, where on a chart each change begins, and the incident in words."""
    finding = incident.finding or Finding()
    return json_fields.of_incident(incident, languages[0]) | {
        "command": incident_text.command(incident),
        "suitesUrl": finding.ends.suites_url,
        "hunks": "\n".join(narrowed_text.diff_lines(finding.narrowed)),
        "patch": finding.patch.text if finding.patch and incident.state in ("open", "accepted") else None,
        "starts": [{"night": str(each.bad.night), "sha": each.bad.sha} for each in incident.members],
        "peaks": [peaks.of(incident, each) for each in incident.members],
        "returnedOn": incident.returned.night if incident.returned else None,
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
    is_of_output = any(each.output for each in incident.affected)
    commits = searched_commits(finding, None if is_of_output else metric)
    if not commits:
        return None
    shas = [each.sha for each in commits]
    steps = {_names(each, shas)[1]: (each.before, each.after) for each in finding.culprits}
    kind = "speed" if metric and units.kind(metric.unit) not in (None, "bytes") else "level"
    return {
        "case": finding.sought.case,
        "metric": finding.sought.metric,
        "unit": metric.unit if metric else "",
        "kind": "output" if is_of_output else kind if metric else "failure",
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
                "step": steps.get(each.sha),
                "isBad": each.is_bad,
                "trials": [json_fields.of_trial(trial) for trial in each.trials],
            }
            for each in commits
        ],
    }


def searched_commits(finding: Finding, metric: Metric | None) -> list[SearchedCommit]:
    """The commits in history's order. `metric` decided, and is None for a failure or an output."""
    trials = _trials_by_commit(finding, metric)
    levels = {sha: _level(own, metric) for sha, own in trials.items()}
    sides = _sides(finding, levels)
    tried = {each.sha: each for each in finding.commits}
    subjects = {_names(each, trials)[1]: each.subject for each in finding.culprits}
    if tried.keys() >= trials.keys():
        order = sorted(trials, key=lambda sha: tried[sha].number)
    else:
        order = _order_of_bisection(finding, trials, sides)
    found = []
    for n, sha in enumerate(order):
        is_counted = n > 0 and sha in tried and order[n - 1] in tried
        commit = SearchedCommit(
            sha=sha,
            subject=subjects.get(sha) or (tried[sha].subject if sha in tried else ""),
            roles=_roles(finding, sha, trials),
            untried_before=tried[sha].number - tried[order[n - 1]].number - 1 if is_counted else None,
            level=levels[sha],
            is_bad=sides[sha] != finding.sought.is_gain if sha in sides else None,
            trials=trials[sha],
        )
        found.append(commit)
    return found


def _trials_by_commit(finding: Finding, metric: Metric | None) -> dict[str, list[SearchTrial]]:
    """The deciding case's trials, in the metric's unit. The commits come as they were first tried."""
    found: dict[str, list[SearchTrial]] = {}
    for trial in finding.trials_of(finding.sought.case, metric):
        is_deciding = trial.metric in ("", finding.sought.metric) and trial.stage != "cross_check"
        if is_deciding and trial.variant.is_plain:
            found.setdefault(trial.variant.sha, []).append(trial)
    return found


def _level(trials: Sequence[SearchTrial], metric: Metric | None) -> float | None:
    values = [trial.value for trial in trials if trial.value is not None]
    if not values:
        return None
    return median(values) if metric else sum(values) / len(values)


def _sides(finding: Finding, levels: dict[str, float | None]) -> dict[str, bool]:
    """Whether each commit has the change, which takes half of the smallest step that was found."""
    start, end = levels.get(finding.ends.good), levels.get(finding.ends.bad)
    if start is None or end is None or start == end or isinstance(finding.search, NoChange):
        return {}
    if not finding.sought.metric:  # A commit that fails only some of the time is broken all the same.
        return {
            sha: (level > 0) != finding.sought.is_gain for sha, level in levels.items() if level is not None
        }
    step = min((abs(each.after - each.before) for each in finding.culprits), default=abs(end - start))
    sign = 1 if end > start else -1
    return {sha: sign * (level - start) > step / 2 for sha, level in levels.items() if level is not None}


def _names(culprit: Culprit, trials: Collection[str]) -> tuple[str, str]:
    """What the trials call the parent and the culprit. A wheel between the two ends goes by its version."""
    old, new = culprit.versions or (culprit.parent, culprit.sha)
    return culprit.parent if culprit.parent in trials else old, culprit.sha if culprit.sha in trials else new


def _roles(finding: Finding, sha: str, trials: Collection[str]) -> list[Role]:
    pairs = [_names(each, trials) for each in finding.culprits]
    roles: dict[Role, bool] = {
        "start": sha == finding.ends.good,
        "culprit": any(sha == culprit for _, culprit in pairs),
        "parent": any(sha == parent for parent, _ in pairs),
        "end": sha == finding.ends.bad,
    }
    return [role for role, holds in roles.items() if holds]


def _order_of_bisection(
    finding: Finding, trials: dict[str, list[SearchTrial]], sides: dict[str, bool]
) -> list[str]:
    """Earlier releases did not record the order.

    A bisection moves on from each commit without the change and back from each with it, which tells it.
    """
    pairs = [_names(each, trials) for each in finding.culprits]
    if len(pairs) > 1:
        first = _level(trials.get(finding.ends.good, ()), None) or 0
        by_level = sorted(finding.culprits, key=lambda each: abs(each.before - first))
        pairs = [_names(each, trials) for each in by_level]
    found = [sha for pair in pairs for sha in pair]
    inner = [sha for sha in trials if sha not in (finding.ends.good, finding.ends.bad, *found)]
    earlier, later = ([sha for sha in inner if sides.get(sha, False) is side] for side in (False, True))
    order = dict.fromkeys([finding.ends.good, *earlier, *found, *reversed(later), finding.ends.bad])
    return [sha for sha in order if sha in trials]
