"""Profile a culprit and its parent, and list the operators whose time grew."""

from dataclasses import replace

from tracker.analysis import floors, profile_diff
from tracker.domain.findings import Finding
from tracker.investigate.runner import CommitRunner
from tracker.investigate.trials import Target
from tracker.measure import protocol
from tracker.measure.revisions.base import Unavailable
from tracker.store.paths import files_folder, traces_folder
from tracker.text.sanitise import file_name


def explained(runner: CommitRunner, target: Target, finding: Finding) -> Finding:
    """The finding gains operators and traces if a PyTorch workload got slower."""
    if not finding.culprits or target.metric is None or floors.family(target.metric) != "speed":
        return finding
    culprit, profiles, traces = finding.culprits[0], [], []
    for sha in (culprit.parent, culprit.sha):
        folder = traces_folder(runner.settings.db) / file_name(f"{sha[:12]}-{target.case.name}")
        try:
            if runner.plan_for(sha, target.case).workload is None:
                return finding
            runner.progress.note(f"profile {sha[:7]} {target.case.name}")
            (folder / protocol.PROFILE).unlink(missing_ok=True)
            runner.measure(sha, target.case, profile=folder)
        except Unavailable:
            return finding
        if (profile := protocol.read_profile(folder)) is None:
            return finding
        profiles.append(profile)
        traces.append(str((folder / protocol.TRACE).relative_to(files_folder(runner.settings.db))))
    return replace(finding, operators=profile_diff.grown(*profiles), traces=tuple(traces))
