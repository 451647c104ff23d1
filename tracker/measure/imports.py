"""Have a trial import the revision that it claims to run, and see whether it did.

model_suites/workloads/startup/sitecustomize.py is the other half, inside the trial's Python.
"""

import contextlib
import marshal
import os
from collections.abc import Mapping
from pathlib import Path

from inotify_simple import INotify, flags

from tracker import bundled
from tracker.domain import reasons
from tracker.domain.reasons import Reason
from tracker.measure.revisions.workspace import Workspace

ORDERS, NOTES = "imports.orders", "imports.notes"
MARSHAL_VERSION = 2  # Every Python 3 reads it, and needs to import nothing for that.


def with_orders(env: Mapping[str, str], workspace: Workspace, scratch: Path) -> dict[str, str]:
    """The environment in which any Python follows the workspace's orders."""
    redirects = workspace.redirects
    orders = {
        "notes": str(scratch / NOTES),
        "copies": {str(copy): str(own) for copy, own in redirects.copies.items()},
        "absent": list(map(str, redirects.absent)),
        "staying": [str(workspace.cache), str(bundled.SUITES)],
        "usual_packages": list(map(str, redirects.usual_packages)),
        "swapped_packages": str(redirects.swapped_packages or ""),
    }
    (scratch / ORDERS).write_bytes(marshal.dumps(orders, MARSHAL_VERSION))
    path = os.pathsep.join(filter(None, [str(bundled.STARTUP), env.get("PYTHONPATH")]))
    return {**env, "PYTHONPATH": path, "TRACKER_IMPORTS": str(scratch / ORDERS)}


def refusal(workspace: Workspace, *scratches: Path) -> Reason | None:
    """Why the notes that a trial and its server have left show that they did not run the revision."""
    files = (scratch / NOTES for scratch in scratches)
    notes = [line for file in files if file.exists() for line in os.fsdecode(file.read_bytes()).splitlines()]
    if compiled := next((line for line in notes if line.startswith("compiled ")), None):
        return reasons.say("stale_build", text=Path(compiled.removeprefix("compiled ")).name)
    if workspace.redirects.swapped_packages and "swapped" not in notes:
        return reasons.say("other_python")
    return None


class ImportWatch:
    """Sees whether the modules that a trial must not run are opened. A Python may ignore its orders."""

    def __init__(self, workspace: Workspace) -> None:
        self._modules: dict[int, Path] = {}
        self._events = INotify() if workspace.redirects.forbidden else None
        for module in workspace.redirects.forbidden:
            assert self._events is not None
            for file in (module, *module.parent.glob(f"__pycache__/{module.stem}.*.pyc")):
                with contextlib.suppress(FileNotFoundError):
                    self._modules[self._events.add_watch(file, flags.OPEN)] = module

    def opened(self) -> Path | None:
        """The first that has been opened since the last call."""
        events = self._events.read(timeout=0) if self._events else ()
        return next((self._modules[each.wd] for each in events if each.mask & flags.OPEN), None)

    def close(self) -> None:
        if self._events:
            self._events.close()
