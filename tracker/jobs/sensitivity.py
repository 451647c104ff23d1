"""`tracker sensitivity`."""

from collections.abc import Sequence

from tracker.config.settings import Settings
from tracker.domain.globs import name_matches, no_such_case
from tracker.domain.sensitivity import Sensitivity
from tracker.errors import TrackerError
from tracker.history import History


def of_cases(settings: Settings, only: Sequence[str], branch: str | None) -> list[Sensitivity]:
    with History.read(settings) as history:
        _, line = history.choose(None, branch)
        found = (history.on(line) if branch or not history.nights() else history).sensitivity()
    names = {each.key.case.name for each in found}
    for pattern in only:
        if not any(name_matches(name, [pattern]) for name in names):
            raise TrackerError(
                f"'{pattern}' matches no case that is measured. {no_such_case(pattern, names)}"
            )
    return [each for each in found if not only or name_matches(each.key.case.name, only)]
