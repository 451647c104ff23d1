"""What a patch makes of a commit's files. The user's repository is only read."""

import tempfile
from pathlib import Path

from tracker.domain.findings import PatchedFile
from tracker.measure.revisions.git import Repository, _git


def patched_files(repository: Repository, commit: str, patch: str) -> list[PatchedFile]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        _git(repository.root, "clone", "--quiet", "--shared", "--no-checkout", ".", folder)
        _git(scratch, "read-tree", commit)
        _git(scratch, "apply", "--cached", given=patch)
        fields = _git(scratch, "diff-index", "--cached", "--raw", "-z", commit).split("\0")
        found = []
        for change, path in zip(fields[::2], fields[1::2], strict=False):
            old_mode, new_mode, _, blob, status = change.removeprefix(":").split()
            if status == "D":
                found.append(PatchedFile(path, old_mode, None))
            else:
                content = (scratch / _git(scratch, "unpack-file", blob)).read_bytes()
                found.append(PatchedFile(path, new_mode, content))
        return found
