"""Whether a build is known to write nothing outside its checkout. Any other is taken to be shared."""

import re
import shlex

from tracker.measure.revisions.workspace import Recipe

# These make an environment inside the checkout, and install into it.
_CONTAINED = re.compile(r"\{host_python\} -m venv( --[\w-]+)* [\w.][\w./-]*|\{python\} -m pip install .*")
_LEADS_OUTSIDE = re.compile(r"[;&|>`$~]|\.\.|\{cache\}|\s(--target|--prefix|--root|--user|--python|-t)\b")


def is_shared(recipe: Recipe) -> bool:
    if recipe.shared_build is not None or not recipe.build:
        return bool(recipe.shared_build)
    if not (recipe.python or "").startswith("{checkout}/") or "{cache}" in repr(recipe.env):
        return True
    script = recipe.build if isinstance(recipe.build, str) else shlex.join(recipe.build).replace("'", "")
    lines = filter(None, map(str.strip, script.replace("\\\n", " ").splitlines()))
    return not all(_CONTAINED.fullmatch(line) and not _LEADS_OUTSIDE.search(line) for line in lines)
