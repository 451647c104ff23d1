"""Find where the user's own calls of pip and uv look for packages, and put that in pip's terms."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from tracker.domain.plans import Command

_OPTIONS = {
    **dict.fromkeys(("--index-url", "-i", "--default-index"), "--index-url"),
    **dict.fromkeys(("--find-links", "-f"), "--find-links"),
    **dict.fromkeys(("--trusted-host", "--allow-insecure-host"), "--trusted-host"),
    **{name: name for name in ("--extra-index-url", "--index", "--torch-backend")},
}
_SEPARATORS = ";&|()"


@dataclass(frozen=True)
class Sources:
    options: Sequence[str] = ()  # pip's
    # uv takes a package from the first of these that has it, and only otherwise from the default index.
    # pip would mix them, and so could install a stranger's package that has a private one's name.
    first: Sequence[str] = ()
    torch_backend: str = ""  # uv's name for one of PyTorch's indexes, or `auto`


def used_by(commands: Iterable[Command | None], env: Mapping[str, str]) -> Sources:
    """A value that the shell fills in is left out. pip reads its own variables in `env` by itself."""
    options: dict[tuple[str, ...], None] = {}
    first, backend = [], ""
    exported = {name: value for name, value in env.items() if name.startswith("UV_")}
    for words in (call for command in commands if command for call in _calls(command)):
        assigned = dict(word.split("=", 1) for word in words if re.match(r"(PIP|UV)_\w+=", word))
        if not (tool := _installer(words)):
            exported |= assigned if words[0] == "export" or len(assigned) == len(words) else {}
            continue
        if "--no-index" in words:
            options["--no-index",] = None
        for option, value in _settings(words, tool, exported | assigned):
            if option == "--torch-backend":
                backend = value
            elif option == "--index" or (option == "--extra-index-url" and tool == "uv"):
                first.append(value)
            elif option == "--index-url" and (main := next((o for o in options if o[0] == option), None)):
                options[main if main[1] == value else ("--extra-index-url", value)] = None
            else:
                options[option, value] = None
    return Sources([word for option in options for word in option], list(dict.fromkeys(first)), backend)


def _calls(command: Command) -> Iterator[list[str]]:
    """The words of each simple command, also of those in a script that is given to `sh -c`."""
    lines = command.replace("\\\n", " ").splitlines() if isinstance(command, str) else [shlex.join(command)]
    for line in lines:
        lexer = shlex.shlex(line, posix=True, punctuation_chars=_SEPARATORS)
        lexer.whitespace_split = True
        try:
            words = list(lexer)
        except ValueError:  # A quotation goes on in the next line.
            words = line.split()
        for is_separator, call in groupby(words, key=lambda word: not word.strip(_SEPARATORS)):
            if not is_separator:
                yield list(call)
        for flag, script in pairwise(words):
            if re.fullmatch(r"-[a-z]*c", flag):
                yield from _calls(script)


def _installer(words: Sequence[str]) -> str | None:
    names = {word.rpartition("/")[2] for word in words}
    if "uv" in names and names & {"install", "sync", "add"}:
        return "uv"
    return "pip" if "install" in names and any(re.fullmatch(r"pip[\d.]*", name) for name in names) else None


def _settings(words: Sequence[str], tool: str, variables: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """One call's options and their values. Each has a variable, which the command line overrides."""
    parts = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    given = [(_OPTIONS[flag], value) for flag, value in pairwise(parts) if flag in _OPTIONS]
    prefix, overridden = f"{tool.upper()}_", {option for option, _ in given}
    for name, values in variables.items():
        option = _OPTIONS.get("--" + name.removeprefix(prefix).lower().replace("_", "-"))
        if name.startswith(prefix) and option and option not in overridden:
            given += [(option, value) for value in values.split()]
    for option, value in given:
        if not re.search(r"[$`]", value):
            yield option, re.sub(r"^[\w.-]+=", "", value)  # uv lets an index have a name.
