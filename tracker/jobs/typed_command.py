"""A command as it was typed after `--`, turned into a suite. `init` keeps it; `compare` uses it once."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from tracker.errors import TrackerError
from tracker.measure.packages import pythons
from tracker.report.init_files import CommandSuite
from tracker.text import placeholders

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_PYTHON = re.compile(r"python[\d.]*")


def suite_for(command: Sequence[str], root: Path) -> CommandSuite:
    """It runs in the same folder of a checkout as the one in which it was typed."""
    assignments = list(takewhile(bool, map(_ASSIGNMENT.fullmatch, command)))
    words = list(command[len(assignments) :])
    if not words or not pythons.in_shell(words[0]):
        program = words[0] if words else ""
        raise TrackerError(f"'{program}' is not a program that can be run. Write, say: -- python train.py")
    is_python = _PYTHON.fullmatch(Path(words[0]).name) is not None
    python = pythons.in_shell(words[0]) if is_python else pythons.in_shell()
    here = Path.cwd().resolve()
    return CommandSuite(
        name=_name(words),
        words=(
            "{python}" if is_python else placeholders.escape(words[0]),
            *map(placeholders.escape, words[1:]),
        ),
        folder=str(here.relative_to(root)) if root in here.parents else "",
        env={match[1]: placeholders.escape(match[2]) for match in assignments if match},
        python=python or "",
    )


def _name(words: Sequence[str]) -> str:
    """That of its script, or else of its module or its program."""
    scripts = (Path(word).stem for word in words if word.endswith((".py", ".sh")))
    modules = (word.rpartition(".")[2] for flag, word in pairwise(words) if flag == "-m")
    name = next(scripts, None) or next(modules, None) or Path(words[0]).name
    return re.sub(r"[^\w.-]", "_", name)
