"""Where the shipped files are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

MIGRATIONS = _ROOT / "db"
SUITES = _ROOT / "model_suites"
HARNESS = SUITES / "workloads" / "harness"
STARTUP = SUITES / "workloads" / "startup"
PROBE = SUITES / "workloads" / "probe.py"
TEMPLATES = _ROOT / "templates"
WORKFLOWS = _ROOT / "workflows"


def is_the_trackers(path: Path) -> bool:
    return path.is_relative_to(_PACKAGE) or path.is_relative_to(SUITES)
