"""Take every value of the environment for a secret, unless it is known to be harmless, and mask it."""

import base64
import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote

MASK = b"***"
LONG = 8  # A shorter text also occurs by chance, so it is masked only as a whole word.
PIECE = 12  # So much of a key gives it away where it is wrapped or cut short.
SHORTEST = 4  # A shorter one is masked only after its variable's name.

# The variables that say how the machine is set up, and which job this is.
_HARMLESS_NAME = re.compile(
    r"""
    _ | (OLD)?PWD | HOME | USER | LOGNAME | HOSTNAME | SHELL | (COLOR)?TERM | LS_COLORS | TZ | TMPDIR
    | LANG | LANGUAGE | LC_(ALL|CTYPE|COLLATE|MESSAGES|NUMERIC|TIME)
    | (LD_LIBRARY_|LIBRARY_|C|MAN|PKG_CONFIG_|PYTHON)?PATH | CC | CXX
    | VIRTUAL_ENV(_PROMPT)? | CONDA_(PREFIX|DEFAULT_ENV|PROMPT_MODIFIER) | PYTHONWARNINGS
    | (PYTHON|PYENV|PYTORCH|CUDA|CUDNN|NCCL)_VERSION | NVIDIA_(VISIBLE_DEVICES|DRIVER_CAPABILITIES)
    | CUDA_(VISIBLE_DEVICES|DEVICE_ORDER|MODULE_LOADING|HOME) | CUBLAS_WORKSPACE_CONFIG
    | PYTORCH_(CUDA_)?ALLOC_CONF | TORCH_(CUDA_ARCH_LIST|LOGS) | (TORCHINDUCTOR|TRITON)_CACHE_DIR
    | VLLM_CACHE_ROOT
    | NCCL_(DEBUG|ALGO|PROTO|SOCKET_IFNAME|IB_HCA) | MASTER_(ADDR|PORT)
    | SLURM_(JOB_ID|JOB_NAME|JOB_NODELIST|JOB_PARTITION) | SLURMD_NODENAME
    | GITHUB_(ACTION|ACTOR|TRIGGERING_ACTOR|EVENT_NAME|JOB|WORKFLOW(_REF|_SHA)?|SHA|RUN_ID|SERVER_URL)
    | GITHUB_(REF(_NAME|_TYPE)?|HEAD_REF|BASE_REF|REPOSITORY(_OWNER)?|API_URL|GRAPHQL_URL)
    | RUNNER_(NAME|OS|ARCH|ENVIRONMENT)
    | TRACKER_(PROJECT|BRANCH|TESTBED|TIMEZONE|LANG|AUTHOR|SITE_URL|TORCH(_INDEX)?|CANCEL_COMMAND)
    """,
    re.VERBOSE,
)
_HARMLESS_VALUE = re.compile(
    r"|true|false|yes|no|on|off|none|null|auto|default|debug|info|warn(ing)?|error|critical"
    r"|offline|online|disabled|enabled|localhost|127\.0\.0\.1|[-+]?\d{1,5}(\.\d+)?",
    re.IGNORECASE,
)
# Children do not get the variables that have such a name, and even an ordinary word in one is masked.
SECRET_NAME = re.compile(
    r"(^|_)(TOKEN|SECRET|(PG)?PASSWORD|PASSWD|PAT|API_KEY|PRIVATE_KEY|TRACKER_NOTIFY)($|_)", re.IGNORECASE
)
_PRIVATE = re.compile(r"(^|_)(pass\w*|pw|pwd|pin|key|creds?|credentials|auth|secret|token)$", re.IGNORECASE)
_KEY = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[\w+=-]{24,512}")
_ORDINARY_WORD = re.compile(r"[A-Za-z][a-z_.-]*")
_IN_ADDRESS = re.compile(r"://([^\s/]*)@")
_ASSIGNED = re.compile(r"""(\w{0,40})(?:=|["']\s*:)\s*["']?([^\s;&,"']+)""")

# What a workload may have read from a file: GitHub's and Hugging Face's tokens, and a password in an address.
_SHAPES = {
    re.compile(rb"gh[pousr]_\w{20,255}"): MASK,
    re.compile(rb"github_pat_\w{20,255}"): MASK,
    re.compile(rb"hf_[A-Za-z]{30,64}"): MASK,
    re.compile(rb"://[^\s/:]{0,99}:[^\s/@]{1,255}@"): b"://" + MASK + b"@",
}


class Secrets:
    """Those of the tracker's own environment, and of the one that a child was given."""

    def __init__(self, env: Mapping[str, str] | None = None, public: str = "") -> None:
        """A value that occurs in the text `public` is no secret."""
        hidden = {
            (name, value)
            for name, value in (*os.environ.items(), *(env or {}).items())
            if not _is_harmless(name, value) and value not in public
        }
        texts = {text for name, value in hidden for text in _texts(name, value)}
        # The longest goes first, since it may hold a shorter one.
        self._texts = sorted(texts, key=lambda text: (-len(text), text))
        keys = (part for name, value in hidden if "\n" not in value for part in _parts(name, value))
        self._pieces = [piece for key in sorted(set(filter(_KEY.fullmatch, keys))) for piece in _pieces(key)]
        self._after_names = [
            (os.fsencode(name), os.fsencode(value)) for name, value in hidden if len(value) < LONG
        ]

    @property
    def longest(self) -> int:
        """In bytes."""
        return len(self._texts[0]) if self._texts else 0

    def mask(self, text: str) -> str:
        return self.mask_bytes(text.encode(errors="replace")).decode(errors="replace")

    def mask_name(self, name: str) -> str:
        """Two names that differ only in their secrets stay apart."""
        masked = self.mask(name)
        return name if masked == name else f"{masked} {hashlib.sha256(name.encode()).hexdigest()[:4]}"

    def mask_bytes(self, content: bytes) -> bytes:
        """One text is looked for at a time, which is many times faster than one pattern for them all."""
        for text in self._texts:
            if len(text) >= LONG and not text.isdigit():
                content = content.replace(text, MASK)
            elif text in content:
                content = re.sub(rb"(?<![A-Za-z0-9])%s(?![A-Za-z0-9])" % re.escape(text), MASK, content)
        for piece in self._pieces:
            if piece in content:
                content = re.sub(rb"[\w+-]{0,%d}%s[\w+-]*" % (PIECE, re.escape(piece)), MASK, content)
        for name, value in self._after_names:
            if name in content:
                pattern = rb"""\b(%s[\s"':=]{1,6})%s""" % (re.escape(name), re.escape(value))
                content = re.sub(pattern, rb"\1" + MASK, content)
        for shape, replacement in _SHAPES.items():
            content = shape.sub(replacement, content)
        return content


def _is_harmless(name: str, value: str) -> bool:
    if _IN_ADDRESS.search(value) or (SECRET_NAME.search(name) and len(value) >= SHORTEST):
        return False
    if _HARMLESS_NAME.fullmatch(name) or _HARMLESS_VALUE.fullmatch(value):
        return True
    return all(_is_path(Path(part)) for part in value.split(os.pathsep) if part)


def _is_path(path: Path) -> bool:
    """Whether it lies in one of this machine's top folders. A key in base 64 may start with a slash too."""
    return path.is_absolute() and os.path.isdir(Path(*path.parts[:2]))  # noqa: PTH112 (Path's may raise)


@lru_cache(maxsize=1024)
def _texts(name: str, value: str) -> frozenset[bytes]:
    """Every way in which the value, or a telling part of it, may be printed."""
    found = set()
    for part in _parts(name, value):
        decoded = unquote(part)
        spellings = {part, decoded, json.dumps(part)[1:-1], repr(part)[1:-1]}
        for raw in (os.fsencode(part), os.fsencode(decoded)):
            spellings |= {quote(raw), quote(raw, safe=""), quote_plus(raw)}
        found |= {os.fsencode(each) for each in spellings if len(each) >= SHORTEST}
        found.update(_in_base64(os.fsencode(decoded)))
    return frozenset(found)


def _parts(name: str, value: str) -> Iterator[str]:
    """The value, its lines, the password of an address, what it assigns, and its words that look made up."""
    for whole in (value.strip(), *map(str.strip, value.splitlines())):
        if (
            len(whole) >= LONG
            or SECRET_NAME.search(name)
            or _PRIVATE.search(name)
            or not _ORDINARY_WORD.fullmatch(whole)
        ):
            yield whole
    for login in _IN_ADDRESS.findall(value):
        _, has_password, password = login.partition(":")
        if has_password or len(login) >= LONG:  # A token may stand in place of the user.
            yield password or login
    yield from (each for key, each in _ASSIGNED.findall(value) if len(each) >= LONG or _PRIVATE.search(key))
    # The second of two words is a password or a token, as in `user:password` and `Bearer token`.
    if (pair := re.fullmatch(r"[\w.@-]+[: ]([^\s/]+)", value.strip())) and (
        len(pair[1]) >= LONG or _PRIVATE.search(name)
    ):
        yield pair[1]
    for word in re.findall(r"""[^\s:@,;&?"'{}\[\]()<>]+""", value):
        pieces = (word, *re.split(r"[=/]", word))
        yield from (each for each in pieces if len(each) >= LONG and not _is_ordinary(each))


def _pieces(key: str) -> list[bytes]:
    """Those that look made up. A long name, such as a model's, also has plain words."""
    starts = [*range(0, len(key) - PIECE, PIECE), len(key) - PIECE]
    pieces = (key[start : start + PIECE] for start in starts)
    return [os.fsencode(each) for each in pieces if not re.search(r"[_-].*[_-]|^[A-Za-z]?[a-z_-]*$", each)]


def _is_ordinary(text: str) -> bool:
    return all(not word or _ORDINARY_WORD.fullmatch(word) for word in text.split("/"))


def _in_base64(secret: bytes) -> Iterator[bytes]:
    """As in an Authorization header. Its spelling there depends on how many bytes come before it."""
    for skipped in range(3):
        whole_groups = (len(secret) - skipped) // 3 * 3
        if whole_groups >= 6:
            yield base64.b64encode(secret[skipped : skipped + whole_groups])
