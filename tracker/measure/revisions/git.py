"""Ask git about a repository, and check a commit out apart from the user's working tree."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import IO

from tracker.domain.results import Revision
from tracker.domain.shas import is_sha
from tracker.errors import TrackerError, listing
from tracker.measure.process.child import child_environment
from tracker.measure.process.secrets import Secrets
from tracker.measure.revisions.base import NoRange

# Set inside a git hook, these would point every command at the user's own working tree.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
UNSHALLOW = "Run `git fetch --unshallow`; in Actions, check out with `fetch-depth: 0`."


class GitError(TrackerError):
    pass


def run_git(
    folder: Path,
    *args: str,
    given: bytes | IO[bytes] = b"",
    env: Mapping[str, str] | None = None,
    timeout_s: float | None = None,
) -> bytes:
    usual = {name: value for name, value in child_environment().items() if name not in _REDIRECTS}
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *args],
            env={**usual, "GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1", **(env or {})},
            input=given if isinstance(given, bytes) else None,
            stdin=None if isinstance(given, bytes) else given,
            capture_output=True,
            timeout=timeout_s,
        )
    except FileNotFoundError:
        raise GitError("git is not installed. Install it to measure a repository.") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git {args[0]} failed in {folder}: no end after {timeout_s} s") from None
    if done.returncode:
        message = Secrets().mask(re.sub(r"://[^/\s]+@", "://", done.stderr.decode(errors="replace").strip()))
        raise GitError(f"git {args[0]} failed in {folder}: {message}")
    return done.stdout


def _git(folder: Path, *args: str, given: str = "") -> str:
    return run_git(folder, *args, given=given.encode(errors="replace")).decode(errors="replace").strip()


def _ask(folder: Path, *args: str) -> str | None:
    try:
        return _git(folder, *args)
    except GitError:
        return None


def _names(listed: str) -> list[str]:
    return list(filter(None, listed.split("\0")))


def without_password(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)


def work_tree_of(folder: Path) -> Path | None:
    root = _ask(folder, "rev-parse", "--show-toplevel")
    return Path(root) if root else None


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def open(cls, folder: Path) -> "Repository":
        try:
            _git(folder, "rev-parse", "--git-dir")
        except GitError as error:
            raise TrackerError(f"{error}\nPoint --repo, or `repo` in tracker.yaml, at a clone.") from None
        return cls(work_tree_of(folder) or folder.resolve())

    def find(self, ref: str) -> str | None:
        """The full SHA of a ref. A branch that exists only on `origin` counts, as in an Actions checkout."""
        for name in (ref, f"origin/{ref}"):
            if sha := _ask(
                self.root, "rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}"
            ):
                return sha
        return None

    def revision(self, ref: str) -> Revision:
        sha = self.find(ref)
        if sha is None and not _ask(self.root, "rev-list", "-1", "--all"):
            raise TrackerError(
                f"{self.root} has no commits yet, and only commits are measured. Make the first."
            )
        if sha is None:
            raise TrackerError(
                f"{self.root} has no commit '{ref}'. Check the name, or fetch it "
                "(in Actions, check out with `fetch-depth: 0`)."
            )
        position = (
            None if self.is_shallow() else int(_git(self.root, "rev-list", "--first-parent", "--count", sha))
        )
        return Revision(sha, self.subject(sha), position, self.web_address())

    def first_parents(self, branch: str) -> list[Revision]:
        """The branch's own commits, oldest first; none if the clone is too shallow to number them."""
        tip = self.find(branch)
        if tip is None or self.is_shallow():
            return []
        log = _git(
            self.root, "log", "--first-parent", "--reverse", "--no-show-signature", "--format=%H %s", tip
        )
        url, commits = self.web_address(), (line.partition(" ") for line in log.split("\n"))
        return [
            Revision(sha, subject, position, url) for position, (sha, _, subject) in enumerate(commits, 1)
        ]

    def is_shallow(self) -> bool:
        return _git(self.root, "rev-parse", "--is-shallow-repository") == "true"

    def line_between(self, good: str, bad: str) -> list[Revision]:
        """The revisions from `good` to `bad`, each a parent of the next: the first, wherever that will do.

        `git pull` makes a merge whose second parent is what the branch was until then.
        """
        flags = ["--ancestry-path", "--no-show-signature", "--format=%H %P%x00%s"]
        after: dict[str, tuple[list[str], str]] = {}
        for line in filter(None, (_ask(self.root, "log", *flags, f"{good}..{bad}") or "").split("\n")):
            shas, _, subject = line.partition("\0")
            after[shas.split()[0]] = shas.split()[1:], subject
        if bad not in after:
            return self.first_parent_range(good, bad)  # It says what is wrong.
        commits, sha = [], bad
        while sha in after:
            parents, subject = after[sha]
            commits.append(Revision(sha, subject))
            sha = next(each for each in parents if each in after or each.startswith(good))
        return [Revision(good, self.subject(good)), *reversed(commits)]

    def commits_apart(self, tip: str, others: Sequence[str]) -> list[tuple[str, str]]:
        """The first-parent commits of `tip` that none of the others has, oldest first, with their parents."""
        listed = _git(
            self.root, "rev-list", "--first-parent", "--reverse", "--parents", tip, "--not", *others
        )
        return [(line[0], "".join(line[1:2])) for line in map(str.split, listed.splitlines())]

    def parents(self, sha: str) -> list[str]:
        return _git(self.root, "rev-parse", f"{sha}^@").split()

    def subject(self, sha: str) -> str:
        return _git(self.root, "log", "-1", "--no-show-signature", "--format=%s", sha)

    def objects(self) -> Path:
        return (self.root / _git(self.root, "rev-parse", "--git-path", "objects")).resolve()

    def submodules(self) -> dict[str, str]:
        """The commit to which the checked-out one pins each, by its path."""
        if not (self.root / ".gitmodules").is_file():
            return {}
        entries = _git(self.root, "ls-tree", "-r", "-z", "HEAD").split("\0")
        found = (re.fullmatch(r"160000 commit (\w+)\t(.+)", entry, re.DOTALL) for entry in entries)
        return {match[2]: match[1] for match in found if match}

    def first_parent_range(self, good: str, bad: str) -> list[Revision]:
        """The revisions from `good` to `bad`, both included."""
        names = f"{good[:7]} and {bad[:7]}"
        found = all(map(self.find, (good, bad)))
        if found:
            flags = ["--first-parent", "--reverse", "--no-show-signature", "--format=%H %P%x00%s"]
            commits, first_parents = [Revision(good, self.revision(good).subject)], []
            for line in filter(None, _git(self.root, "log", *flags, f"{good}..{bad}").split("\n")):
                shas, _, subject = line.partition("\0")
                sha, *parents = shas.split()
                commits.append(Revision(sha, subject))
                first_parents.append(parents[0] if parents else "")
            if first_parents and first_parents[0] == good:
                return commits
        if self.is_shallow():
            raise NoRange(
                "shallow", f"{self.root} is too shallow to hold the commits between {names}. {UNSHALLOW}"
            )
        if not found:
            raise NoRange("vanished", f"{self.root} no longer holds both of {names}. Fetch them.")
        raise NoRange(
            "rewritten",
            f"{good[:7]} is not in the first-parent history of {bad[:7]}: it is newer, was merged from a "
            "branch, or was replaced by a force-push. Name an older commit of the branch as the good one.",
        )

    def web_address(self) -> str:
        """Where `origin` can be browsed, without any password that its address holds."""
        url = _ask(self.root, "config", "remote.origin.url") or ""
        path = r"(?P<path>(?:[\w.-]+/)+[\w.-]+?)(?:\.git)?/?"
        if match := re.fullmatch(rf"(?P<scheme>https?)://(?:[^/]*@)?(?P<host>[\w.:-]+)/{path}", url):
            return f"{match['scheme']}://{match['host']}/{match['path']}"
        if match := re.fullmatch(rf"(?:ssh://)?[\w.-]+@(?P<host>[\w.-]+)(?::\d+/|[:/]){path}", url):
            return f"https://{match['host']}/{match['path']}"
        return ""

    def has_origin(self) -> bool:
        return bool(_ask(self.root, "config", "remote.origin.url"))

    def name(self) -> str:
        return self.web_address().rpartition("/")[2] or self.root.name.removesuffix(".git")

    def default_branch(self) -> str:
        remote = _ask(self.root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
        if remote and self.find(remote):  # After a renaming it points at a branch that is gone.
            return remote.removeprefix("origin/")
        usual = next((name for name in ("main", "master") if self.find(name)), None)
        return usual or _ask(self.root, "symbolic-ref", "--short", "HEAD") or "HEAD"

    def tracked_branch(self, named: str | None) -> str:
        branch = named or self.default_branch()
        if self.find(branch) is None:
            raise TrackerError(f"{self.root} has no branch '{branch}'. Check `branch` in tracker.yaml.")
        return branch

    def files(self, *patterns: str) -> list[Path]:
        """The files that git does not ignore, committed or not."""
        listed = _git(self.root, "ls-files", "-z", "-co", "--exclude-standard", "--", *patterns)
        return sorted({self.root / name for name in listed.split("\0") if name})

    def tracked_files(self, *patterns: str) -> list[Path]:
        """Relative to the root. A bare repository has none."""
        return list(map(Path, _names(_ask(self.root, "ls-files", "-z", "--", *patterns) or "")))

    def has_line(self, expression: str, *patterns: str) -> bool:
        """Whether a line in one of these tracked files matches the extended regular expression."""
        return _ask(self.root, "grep", "-qE", "-e", expression, "--", *patterns) is not None

    def unchanged_files(self, sha: str) -> set[str]:
        """Those that are as the commit has them, so that git can restore them."""
        entries = (each.partition("\t") for each in _names(_git(self.root, "ls-tree", "-r", "-z", sha)))
        files = {name for about, _, name in entries if " blob " in about}
        flags = ["-z", "--name-only", "--no-renames", "--ignore-submodules"]
        return files - set(_names(_git(self.root, "diff", *flags, sha, "--")))

    def edited_files(self) -> list[Path]:
        """The tracked files that differ from HEAD."""
        flags = ["--porcelain=v2", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules"]
        entries = _names(_ask(self.root, "--no-optional-locks", "status", *flags) or "")
        return [Path(each.split(" ", 8 if each[0] == "1" else 10)[-1]) for each in entries]

    def untracked_files(self) -> list[Path]:
        """Without those that git ignores."""
        return list(map(Path, _names(_git(self.root, "ls-files", "-z", "--others", "--exclude-standard"))))

    def untracked_entries(self) -> list[Path]:
        """With those that git ignores. A folder stands for all that is in it."""
        return list(map(Path, _names(_git(self.root, "ls-files", "-z", "--others", "--directory"))))

    def restore(self, sha: str, names: Sequence[str]) -> None:
        flags = ["-q", "-f", sha, "--pathspec-from-file=-", "--pathspec-file-nul"]
        _git(self.root, "--literal-pathspecs", "checkout", *flags, given="\0".join(names))

    def clean(self, sha: str) -> None:
        """Leave only the commit's own files. It is for the tracker's checkouts, never the user's clone."""
        _git(self.root, "checkout", "-q", "-f", "--detach", sha)
        _git(self.root, "clean", "-qffdx")
        for name in self.tracked_files() if (self.root / ".gitmodules").exists() else ():
            if (self.root / name / ".git").exists() and not (self.root / name).is_symlink():
                Repository(self.root / name).clean("HEAD")

    def first_commit(self) -> str | None:
        """It tells one project from another. A shallow clone does not know it."""
        if self.is_shallow():
            return None
        return _ask(self.root, "rev-list", "--max-parents=0", "--first-parent", "HEAD")

    def holds(self, ref: str, path: str) -> bool:
        """Whether the commit has this file, or a submodule in which it may be."""
        listed = _git(self.root, "ls-tree", "-r", "-z", self.find(ref) or ref).split("\0")
        names = {entry.partition("\t")[2] for entry in listed if entry}
        return bool(names & {str(each) for each in (Path(path), *Path(path).parents)})

    def changed_files(self, base: str, head: str) -> list[str]:
        return _names(_git(self.root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", base, head))

    def author(self, sha: str) -> str:
        return _git(self.root, "log", "-1", "--no-show-signature", "--format=%aN", sha)

    def date(self, sha: str) -> date:
        """The day on which it was committed, in UTC."""
        seconds = _git(self.root, "log", "-1", "--no-show-signature", "--format=%ct", sha)
        return datetime.fromtimestamp(int(seconds), UTC).date()

    def merge_base(self, head: str, *bases: str) -> str | None:
        """Of several bases, it is the newest commit that `head` shares with any."""
        return _ask(self.root, "merge-base", head, *bases)

    def fetch(self, ref: str) -> None:
        """Try to get a ref's commits from `origin`. It moves no branch, and git gets no token from here."""
        _ask(self.root, "fetch", "-q", "--no-tags", "--refmap=", "--end-of-options", "origin", ref)

    def has_edits(self) -> bool:
        return bool(_ask(self.root, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"))

    def first_parent_links(self, shas: Sequence[str]) -> dict[str, str]:
        """The first parent of these commits and of all before them, as far as the clone has them."""
        given = "".join(f"{sha}\n" for sha in shas if is_sha(sha))
        if not given:
            return {}
        listed = _git(
            self.root, "rev-list", "--ignore-missing", "--first-parent", "--parents", "--stdin", given=given
        )
        return {line[0]: line[1] if len(line) > 1 else "" for line in map(str.split, listed.splitlines())}

    def tags(self) -> dict[str, str]:
        """The commit of each tag, by its name."""
        form = "--format=%(refname:strip=2) %(objectname) %(*objectname)"  # An annotated tag has both.
        lines = map(str.split, _git(self.root, "for-each-ref", form, "refs/tags").splitlines())
        return {words[0]: words[-1] for words in lines}

    def tips(self, branch: str) -> list[str]:
        """The branch's newest commit here, and on `origin`."""
        return [sha for name in (branch, f"origin/{branch}") if (sha := self.find(name))]

    def is_on(self, sha: str, branch: str, once_on: Sequence[str] = ()) -> bool:
        """Whether the commit is on the branch's first-parent line, or on that of one that once was.

        The commits of a branch that was merged in are not: they may be unfinished work.
        """
        return sha in self.first_parent_links([*self.tips(branch), *once_on])

    def is_tip(self, sha: str, branch: str) -> bool:
        """A local branch that lags behind `origin` is not the tip."""
        tips = self.tips(branch)
        return sha in tips and not any(
            tip != sha and _ask(self.root, "merge-base", "--is-ancestor", sha, tip) is not None
            for tip in tips
        )

    def branch_of(self, ref: str, sha: str, tracked: str) -> str:
        """A name for a commit that is not on the tracked branch."""
        named = (
            _ask(self.root, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", ref) or ""
        )
        holders = _git(
            self.root, "for-each-ref", "--format=%(refname)", "--contains", sha, "refs/heads", "refs/remotes"
        )
        for name in (named, *holders.splitlines()):
            if (match := re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)", name)) and match[1] not in (
                tracked,
                "HEAD",
            ):
                return match[1]
        return "detached"

    def check_out(self, sha: str, target: Path) -> None:
        """A clone rather than a worktree, which would write into the user's `.git`."""
        _git(target.parent, "clone", "-q", "--no-checkout", "--", str(self.root), str(target))
        if _ask(target, "cat-file", "-e", sha) is None:
            _git(target, "fetch", "-q", "--update-shallow", "origin", sha)
        _git(target, "checkout", "-q", "--detach", sha)
        # Submodules may be named relative to the real origin.
        if origin := _ask(self.root, "config", "remote.origin.url"):
            _git(target, "remote", "set-url", "origin", without_password(origin))
        self._check_out_submodules(target)

    def _check_out_submodules(self, target: Path) -> None:
        """They are taken from the user's clone where it has their commits, which needs no password.

        The build fetches the others.
        """
        for path, sha in Repository(target).submodules().items():
            own = Repository(self.root / path)
            if (own.root / ".git").exists() and own.find(sha):
                own.check_out(sha, target / path)
                own.fetch_lfs_files(target / path)

    def fetch_lfs_files(self, target: Path) -> str | None:
        """Replace a checkout's Git LFS pointers with files from the user's clone, or else from `origin`.

        Returns a message if some are left. The night goes on, since most benchmarks need none of them.
        """
        if not _ask(target, "ls-files", "--", ":(attr:filter=lfs)"):
            return None
        if _ask(target, "lfs", "version") is None:
            return "This commit has Git LFS files, and git-lfs is not installed; they stay pointers."
        _git(target, "lfs", "install", "--local", "--skip-repo")
        # This downloads only what the user's clone lacks, and adds that to the clone's store.
        store = self.root / _git(self.root, "rev-parse", "--git-common-dir") / "lfs"
        # Given with `git -c`, the setting would also reach an `origin` that is a folder, and hide its files.
        _git(target, "config", "lfs.storage", str(store))
        try:
            for verb in ("checkout", "pull"):
                _ask(target, "lfs", verb)
                listed = _git(target, "lfs", "ls-files").splitlines()
                pointers = [line.partition(" - ")[2] for line in listed if line.split()[1] == "-"]
                if not pointers:
                    return None
        finally:
            _git(target, "config", "--unset", "lfs.storage")  # A build must not prune the user's store.
        return (
            f"These Git LFS files could not be fetched, and stay pointers: {listing(pointers, 3)}. "
            "Run `git lfs fetch --all` in the clone; in Actions, check out with `lfs: true`."
        )
