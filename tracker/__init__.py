"""A nightly performance-regression tracker for deep learning."""

from typing import TYPE_CHECKING

from tracker.version import __version__

if TYPE_CHECKING:
    from tracker.analysis.detect.changes import Change, find_changes
    from tracker.history.notebook import StoredHistory, open_history

__all__ = ["Change", "StoredHistory", "__version__", "find_changes", "open_history"]


def __getattr__(name: str) -> object:
    """NumPy is imported on first use, so that the command line starts quickly."""
    if name in ("Change", "find_changes"):
        from tracker.analysis.detect import changes

        return getattr(changes, name)
    if name in ("StoredHistory", "open_history"):
        from tracker.history import notebook

        return getattr(notebook, name)
    raise AttributeError(f"module 'tracker' has no attribute {name!r}")
