"""Change the cases' parameters from the command line, as `--set batch=16` asks."""

from collections.abc import Sequence
from dataclasses import replace

from tracker.config.validation import value_of
from tracker.config.yaml_lines import Plain
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.errors import TrackerError, suggest


def changed(plans: Sequence[CasePlan], changes: Sequence[str], progress: Progress) -> list[CasePlan]:
    """The cases keep their names. A script may read a parameter that its suite leaves out."""
    known = {name for plan in plans for name in plan.case.params} - {"topology"}
    spelled = {}
    for change in changes:
        name, equals, text = change.partition("=")
        if not (name and equals and text):
            raise TrackerError(f"--set cannot be '{change}'. Write NAME=VALUE, such as batch=16.")
        if name == "topology":
            raise TrackerError("--set cannot change `topology`. Choose the cases with --only.")
        if name not in known:
            progress.note(f"No suite sets '{name}'; it is passed on all the same. {suggest(name, known)}")
        spelled[name] = text
    values = {name: value_of(Plain(text)).value for name, text in spelled.items()}
    return [
        replace(
            plan,
            case=replace(plan.case, params={**plan.case.params, **values}),
            spelled={**plan.spelled, **spelled},
        )
        for plan in plans
    ]
