"""Profile a culprit and its parent, and list the operators whose time grew."""

from dataclasses import replace

from tracker.analysis import floors, profile_diff
from tracker.domain.findings import Finding
from tracker.investigate.runner import Lab, Unmeasurable
from tracker.investigate.trials import Question
from tracker.measure import protocol
from tracker.measure.case import file_name


def explained(lab: Lab, question: Question, finding: Finding) -> Finding:
    """Unchanged unless a PyTorch workload got slower."""
    if not finding.culprits or question.metric is None or floors.family(question.metric) != "speed":
        return finding
    culprit, profiles, traces = finding.culprits[0], [], []
    for sha in (culprit.parent, culprit.sha):
        folder = lab.home / "traces" / file_name(f"{sha[:12]}-{question.case.name}")
        try:
            if lab.plan_for(sha, question.case).workload is None:
                return finding
            lab.progress.note(f"profile {sha[:7]} {question.case.name}")
            (folder / protocol.PROFILE).unlink(missing_ok=True)
            lab.measure(sha, question.case, profile=folder)
        except Unmeasurable:
            return finding
        if (profile := protocol.read_profile(folder)) is None:
            return finding
        profiles.append(profile)
        traces.append(str((folder / protocol.TRACE).relative_to(lab.home)))
    return replace(finding, operators=profile_diff.grown(*profiles), traces=tuple(traces))
