"""The lines inside a culprit, and the patch that undoes them, in words."""

from tracker.domain.findings import Finding, Narrowed, Patch
from tracker.report import markdown
from tracker.report.markdown import Quote
from tracker.report.phrases import Phrases

MOST_HUNKS = 3
MOST_LINES = 12  # of one hunk


def is_inside(finding: Finding) -> bool:
    """Whether it names a commit within the culprit. Whoever merged or bumped that is then not its author."""
    return finding.narrowed is not None and finding.narrowed.commit != finding.culprits[0].sha


def sentences(finding: Finding, repo_url: str, say: Phrases, code: Quote = markdown.code) -> list[str]:
    narrowed = finding.narrowed
    if narrowed is None:
        return []
    found = []
    if is_inside(finding):
        address = "" if narrowed.submodule else repo_url
        found.append(
            say(
                "narrowed.in_submodule" if narrowed.submodule else "narrowed.in_merge",
                commit=markdown.link(
                    code(markdown.short(narrowed.commit)), address and f"{address}/commit/{narrowed.commit}"
                ),
                subject=code(narrowed.subject[:200]),
                name=code(narrowed.author[:80]),
                path=code(narrowed.submodule),
            )
        )
    if narrowed.hunks:
        found.append(_hunks(narrowed, say, code))
    elif narrowed.obstacle:
        found.append(say("narrowed.not"))
    if narrowed.obstacle and narrowed.obstacle != finding.obstacle:
        group = "narrowed" if narrowed.obstacle == "unbuildable" else "obstacle"
        found.append(say(f"{group}.{narrowed.obstacle}"))
    return found


def _hunks(narrowed: Narrowed, say: Phrases, code: Quote) -> str:
    places = say.join([code(f"{hunk.path}:{hunk.line}") for hunk in narrowed.hunks], MOST_HUNKS)
    count = len(narrowed.hunks)
    if narrowed.obstacle:  # Some of them may be innocent.
        return say("narrowed.among", n=count, total=narrowed.of_hunks, places=places)
    if narrowed.share is None:
        return say("narrowed.cause", n=count, places=places)
    return say("narrowed.share", n=count, places=places, percent=round(100 * min(1, narrowed.share)))


def diff_lines(narrowed: Narrowed | None) -> list[str]:
    """The hunks that are blamed, each under its place. A set that may hold innocent ones shows none."""
    lines = []
    for hunk in narrowed.hunks[:MOST_HUNKS] if narrowed and not narrowed.obstacle else ():
        own = [line for line in hunk.diff.splitlines() if not line.startswith(("@@", "\\"))]
        lines += [
            f"@@ {hunk.path}:{hunk.line} @@",
            *own[:MOST_LINES],
            *(["…"] if len(own) > MOST_LINES else []),
        ]
    return lines


def about_patch(patch: Patch, repo_url: str, say: Phrases) -> str:
    """What undoing the hunks showed."""
    tip = markdown.commit(patch.tip, repo_url)
    if patch.outcome != "wins_back":
        return say(f"patch.{patch.outcome}", tip=tip)
    if patch.before is None or patch.after is None:
        return say("patch.mends", tip=tip)
    # As a share of the larger figure, it is the same for a step's time and for its throughput.
    share = abs(patch.after - patch.before) / (max(abs(patch.before), abs(patch.after)) or 1)
    return say("patch.wins_back", tip=tip, amount=markdown.change(1, 1 + share).lstrip("+"))
