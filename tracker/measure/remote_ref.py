"""One ref of a git remote, as a place for files. It is fetched into a bare repository of the tracker's own.

Only the git that talks to the remote is given a token, in its environment. No file holds one.
"""

import base64
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from tracker.errors import ServiceError, TrackerError, suggest
from tracker.measure.revisions.git import GitError, run_git, without_password

REF = "refs/tracker/database"  # It is no branch and no tag, so a clone leaves it alone.
TOKEN = "TRACKER_SYNC_TOKEN"
TIMEOUT_S = 1800
FILES_AT_ONCE = 64

_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_OF_THE_CONNECTION = r"^(http|credential)\.|^core\.sshcommand$"
_CONFIG = {
    "core.hooksPath": os.devnull,
    "gc.autoDetach": "false",  # In the background it would run beside a trial.
    "maintenance.autoDetach": "false",
    "gc.pruneExpire": "1.day.ago",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "120",
    "push.gpgSign": "false",
    "user.name": "tracker",
    "user.email": "tracker@localhost",
}


@dataclass(frozen=True)
class Address:
    url: str = field(repr=False)
    push_url: str = field(repr=False)
    config: Sequence[tuple[str, str]] = field(default=(), repr=False)  # how the user's clone connects

    @classmethod
    def of(cls, remote: str, clone: Path) -> "Address":
        """`remote` is an address, a full path, or the name that a remote has in the clone."""
        if "/" in remote or ":" in remote:
            return cls(remote, remote)
        names = _answer(clone, "remote").split()
        if remote not in names:
            fix = f"{suggest(remote, names)} An address will do too."
            raise TrackerError(f"`sync`: {clone} has no git remote '{remote}'. {fix}")
        url, push_url = (_answer(clone, "remote", "get-url", *flag, remote) for flag in ([], ["--push"]))
        listed = _answer(clone, "config", "--local", "--includes", "-z", "--get-regexp", _OF_THE_CONNECTION)
        entries = (each.partition("\n") for each in listed.split("\0") if each)
        config = [(key, value if has_value else "true") for key, has_value, value in entries]
        root = Path(_answer(clone, "rev-parse", "--show-toplevel") or clone)
        url, push_url = (each if ":" in each else str((root / each).resolve()) for each in (url, push_url))
        return cls(url, push_url, config)

    @property
    def shown(self) -> str:
        return without_password(self.url)

    @property
    def holds_a_secret(self) -> bool:
        """Whether the clone's own settings do, where the code under test can read them."""
        return self.url != self.shown or any(key.endswith(".extraheader") for key, _ in self.config)


class RemoteRef:
    def __init__(self, address: Address, folder: Path, api_url: str, ref: str = REF) -> None:
        """GITHUB_TOKEN is sent only to the server that `api_url` belongs to."""
        self.folder, self.name = folder.absolute(), f"{address.shown} ({ref})"
        self._ref = ref
        self._config = [
            *_CONFIG.items(),
            *address.config,
            ("remote.sync.url", address.url),
            ("remote.sync.pushurl", address.push_url),
        ]
        self._login = [each for url in {address.url, address.push_url} for each in _login(url, api_url)]
        if not (folder / "refs").is_dir():
            folder.mkdir(parents=True, exist_ok=True)
            self._git("init", "-q", "--bare", "--template=")

    def fetch(self) -> str:
        for lock in (
            *self.folder.glob("*.lock"),
            *self.folder.glob("refs/*.lock"),
        ):  # of a git that was killed
            lock.unlink()
        try:
            self._talk("fetch", "-q", "--no-tags", "--depth=1", "sync", f"+{self._ref}:refs/fetched")
        except GitError as error:
            try:  # Only a remote that answers can say that it has no database.
                if not self._talk("ls-remote", "sync", self._ref):
                    return ""
            except GitError:
                pass
            raise ServiceError(
                f"{self.name}: could not be fetched: {_telling(error)}\nCheck `sync` and the network. "
                f"A private remote needs git's own credentials, GITHUB_TOKEN or {TOKEN}."
            ) from None
        return self._git("rev-parse", "refs/fetched").decode().strip()

    def describe(self, commit: str) -> tuple[str, str]:
        header, _, message = (
            self._git("cat-file", "commit", commit).decode(errors="replace").partition("\n\n")
        )
        tree = header.split()[1]
        return "" if tree == _EMPTY_TREE else tree, message

    def files(self, tree: str) -> Mapping[str, str] | None:
        try:
            listed = self._git("ls-tree", "-r", "-z", tree or _EMPTY_TREE).decode(errors="replace")
        except ServiceError:
            return None
        entries = (each.partition("\t") for each in listed.split("\0") if each)
        return {path: about.split()[2] for about, _, path in entries}

    def read(self, hashes: Sequence[str]) -> Iterator[bytes]:
        for first in range(0, len(hashes), FILES_AT_ONCE):
            batch = hashes[first : first + FILES_AT_ONCE]
            output, start = self._git("cat-file", "--batch", given="\n".join(batch).encode()), 0
            for _ in batch:
                end = output.index(b"\n", start)
                size = int(output[start:end].split()[-1])
                yield output[end + 1 : end + 1 + size]
                start = end + size + 2

    def make_tree(self, old: str, changes: Iterable[tuple[str, bytes | None]]) -> str:
        with tempfile.TemporaryFile(dir=self.folder) as stream:
            stream.write(b"commit refs/made\ncommitter tracker <tracker@localhost> 0 +0000\ndata 0\n")
            if old:
                stream.write(f'M 040000 {old} ""\n'.encode())
            for path, content in changes:
                if content is None:
                    stream.write(f"D {path}\n".encode())
                else:
                    stream.write(f"M 100644 inline {path}\ndata {len(content)}\n".encode() + content + b"\n")
            stream.seek(0)
            self._git("fast-import", "--quiet", "--force", "--depth=0", given=stream)
        return self.describe("refs/made")[0]

    def make_commit(self, tree: str, message: str, parent: str) -> str:
        tree = tree or self._git("mktree").decode().strip()
        parents = ["-p", parent] if parent else []
        made = self._git("commit-tree", "--no-gpg-sign", *parents, tree, given=message.encode())
        return made.decode().strip()

    def push(self, commit: str, replacing: str) -> None:
        self._push(f"--force-with-lease={self._ref}:{replacing}", f"{commit}:{self._ref}")
        self._git("update-ref", "refs/fetched", commit)

    def keep(self, commit: str, name: str) -> None:
        self._push("--force", f"{commit}:{self._ref.rpartition('/')[0]}/{name}")

    def check_push(self) -> None:
        """Raises what a push would meet at the remote's door. It changes nothing there."""
        self._push("--dry-run", f"+{self.make_commit('', 'A check', '')}:{self._ref}")

    def _push(self, option: str, refspec: str) -> None:
        try:
            self._talk("push", "-q", "--no-verify", option, "sync", refspec)
        except GitError as error:
            raise ServiceError(
                f"{self.name}: could not be pushed: {_telling(error)}\nCheck the network, "
                "and that the token may push; in Actions, the job needs `contents: write`."
            ) from None

    def _git(self, *args: str, given: bytes | IO[bytes] = b"") -> bytes:
        try:
            return run_git(self.folder, *args, given=given, env=self._environment(self._config))
        except GitError as error:
            raise ServiceError(f"{error}\nCheck the free space. That folder may be deleted.") from None

    def _talk(self, *args: str) -> bytes:
        env = self._environment([*self._config, *self._login])
        return run_git(self.folder, *args, env=env, timeout_s=TIMEOUT_S)

    def _environment(self, config: Sequence[tuple[str, str]]) -> dict[str, str]:
        """Settings go here, since any user may read a command line. They follow any that are there."""
        known = os.environ.get("GIT_CONFIG_COUNT", "")
        first = int(known) if known.isdigit() else 0
        env = {"GIT_DIR": str(self.folder), "GIT_CONFIG_COUNT": str(first + len(config)), "LC_ALL": "C"}
        for number, (key, value) in enumerate(config, first):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return env


def _login(url: str, api_url: str) -> list[tuple[str, str]]:
    """The settings with which git sends the token that is meant for this address, if there is one."""
    if not url.startswith(("http://", "https://")) or url != without_password(url):
        return []
    server = "{0.scheme}://{0.netloc}".format(urlsplit(url.lower()))
    own = {"{0.scheme}://{0.netloc}".format(urlsplit(each.lower())) for each in _servers(api_url)}
    token = os.environ.get(TOKEN, "").strip()
    if not token and server in own:
        token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not token:
        return []
    login = base64.b64encode(os.fsencode(f"x-access-token:{token}")).decode()
    return [
        (f"http.{url}.extraHeader", ""),  # That drops any which a checkout has left.
        (f"http.{url}.extraHeader", f"Authorization: Basic {login}"),
        (f"http.{url}.followRedirects", "false"),  # The header would follow them to any host.
    ]


def _servers(api_url: str) -> list[str]:
    return [api_url, api_url.replace("://api.", "://"), os.environ.get("GITHUB_SERVER_URL", "")]


def _telling(error: GitError) -> str:
    """What git said, on one line."""
    said = re.sub(r"^git \S+ failed in .*?: ", "", str(error))
    return " ".join(said.split())[:500]


def _answer(clone: Path, *args: str) -> str:
    try:
        return run_git(clone, *args).decode(errors="replace").strip("\n")
    except GitError:
        return ""
