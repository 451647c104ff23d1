"""Packages that moved, in words."""

from collections.abc import Iterable

from tracker.domain.findings import Finding
from tracker.domain.incidents import Incident
from tracker.domain.packages import PackageChange
from tracker.report import markdown
from tracker.report.markdown import Quote
from tracker.report.phrases import Phrases


def changes(moved: Iterable[PackageChange], say: Phrases, code: Quote = markdown.code) -> str:
    def version(text: str | None) -> str:
        return code(text) if text else say("package.absent")

    return say.join(f"{code(each.name)} {version(each.before)} → {version(each.after)}" for each in moved)


def sentences(finding: Finding, say: Phrases, code: Quote = markdown.code) -> list[str]:
    """What putting the earlier packages back showed."""
    search, found = finding.packages, []
    if search is None:
        return []
    if search.blamed:
        key = "package.pinned" if finding.culprits else "package.blamed"
        found.append(say(key, packages=changes(search.blamed, say, code)))
    if search.candidates:
        candidates = (each for each in search.moved if each.name in search.candidates)
        found.append(say("package.candidates", packages=changes(candidates, say, code)))
    if search.candidates and search.reason:
        found.append(say("package.hindered", reason=code(search.reason)))
    return found or [say("package.cleared", packages=changes(search.moved, say, code))]


def moved(incident: Incident) -> list[PackageChange]:
    """The packages that differ between its good and its bad run, and any other that was blamed."""
    search = incident.finding.packages if incident.finding else None
    blamed = {each.name for each in search.blamed} if search else set()
    found = {each.name: each for each in (search.moved if search else ()) if each.name in blamed}
    return list((found | {each.name: each for each in incident.packages}).values())


def unmentioned(incident: Incident) -> list[PackageChange]:
    """Those that neither the finding's sentences nor the list of other differences has named."""
    search = incident.finding.packages if incident.finding else None
    named = {name for name, _, _ in incident.differences}
    if search:
        named |= {*search.candidates, *(each.name for each in search.blamed)} or {
            each.name for each in search.moved
        }
    return [each for each in incident.packages if each.name not in named]
