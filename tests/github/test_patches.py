"""What readers are told of a culprit's lines, and how they get the patch."""

import base64
import json
import subprocess
from pathlib import Path

import pytest

from fake_github import Fault
from helpers import html, tracker, write
from histories import imported, incidents, noisy, report
from projects import Project
from tracker.domain.findings import Culprit, Culprits, Finding, Hunk, Narrowed, PatchedFile
from tracker.measure.revisions.drafts import patched_files
from tracker.measure.revisions.git import Repository
from tracker.report import finding_text, markdown, narrowed_text
from tracker.report.phrases import Phrases


def ask(hub):
    comment = hub.add_comment(1, "/tracker patch 1", "writer")
    tracker("respond", "--no-measuring")
    return next((each["body"] for each in hub.comments if f"answer {comment['id']} " in each["body"]), None)


def test_the_report_gives_what_where_and_what_to_do_and_the_patch_applies():
    project = Project()
    culprit = project.slow_night()
    what, lines, diff = report().split("\n\n")[1:4]
    assert what.startswith("🔴 **") and "Culprit" not in what
    where, *_, to_do = lines.split("\n")
    assert culprit[:7] in where and "`level:1` accounts for 100% of it" in where
    assert "wins back 33%. The project's own tests were not run." in to_do
    assert diff == "```diff\n@@ level:1 @@\n-10\n+15\n```"
    narrowed = incidents()[0]["narrowed"]
    assert (narrowed["commit"], narrowed["hunks"]) == (culprit, [{"path": "level", "line": 1, "lines": 1}])
    subprocess.run(["git", "apply"], cwd="project", input=tracker("patch", 1).out, text=True, check=True)
    assert Path("project/level").read_text() == "10" and project.git("diff", "--name-only") == "level"


def test_an_incident_with_no_patch_says_why():
    imported(noisy((100, 10), (150, 4)))
    assert "has no patch: it has no culprit" in tracker("patch", 1, code=2).err
    assert "There is no incident 2" in tracker("patch", 2, code=2).err


def test_on_github_each_refusal_names_its_fix_and_one_request_is_opened(hub, monkeypatch):
    project, hub.permissions["writer"] = Project(), "write"
    project.slow_night("--post")
    hub.faults.append(Fault("POST", "/git/blobs", 403))
    assert "`contents: write`" in ask(hub) and not hub.branches
    hub.faults += [Fault("POST", "/git/refs", 502, stored=True), Fault("POST", "/pulls$", 403)]
    assert "Allow GitHub Actions to create" in ask(hub) and not hub.drafts
    [commit] = map(hub.objects.get, hub.branches.values())
    [entry] = hub.objects[commit["tree"]]["tree"]
    assert commit["parents"] == [project.shas[-1]] and entry["path"] == "level"
    assert base64.b64decode(hub.objects[entry["sha"]]["content"]) == b"10"

    # Another comment's job may not write contents, so it leaves the command to the comment's own.
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(write("event.json", "{}")))
    assert ask(hub) is None and not hub.drafts
    write("event.json", json.dumps({"comment": {"id": hub.comments[-1]["id"]}}))
    hub.faults += [Fault("POST", "/pulls$", 422), Fault("POST", "/pulls$", None, stored=True)]
    tracker("respond", "--no-measuring")
    monkeypatch.delenv("GITHUB_EVENT_PATH")
    [request] = hub.drafts
    assert (request["base"], request["draft"], len(hub.branches)) == ("main", False, 1)
    assert f"#{request['number']}" in ask(hub) and len(hub.drafts) == 1


@pytest.mark.parametrize("is_wanted", [True, False])
def test_the_culprits_pull_request_gets_one_comment_if_the_team_wants_that(hub, is_wanted):
    project, pull = Project(), hub.add_pull("a" * 40)
    project.settings(github={"mention_author": is_wanted})
    culprit = project.slow_night()
    hub.commits[culprit], hub.merged[culprit] = "dev", pull
    tracker("publish", "--date", "2026-03-04")
    project.night("--post")
    told = [each["body"] for each in hub.comments if each["issue"] == pull]
    assert ["is the culprit" in each and "`level:1`" in each for each in told] == [True] * is_wanted


def test_a_patch_keeps_modes_line_ends_and_deletions():
    project = Project()
    Path("project/run me.sh").write_bytes(b"one\r\ntwo\r\n")
    Path("project/run me.sh").chmod(0o755)
    old = project.commit()
    Path("project/run me.sh").write_bytes(b"one\r\nthree\r\n")
    new = project.commit(files={"added": "1"})
    patch = subprocess.check_output(["git", "-C", "project", "diff", new, old]).decode()
    assert patched_files(Repository.open(Path("project")), new, patch) == [
        PatchedFile("added", "100644", None),
        PatchedFile("run me.sh", "100755", b"one\r\ntwo\r\n"),
    ]


def test_a_hunk_cannot_leave_its_fence():
    diff = " ```\n+```\n-<img src=x> @all\u2028```\n ::error::no\r```"
    block = markdown.diff_block(narrowed_text.diff_lines(Narrowed("a", hunks=(Hunk("a\n```b", 1, 1, diff),))))
    page = html(f"{block}\n\nAfter")
    assert page.count("<pre") == 1 and "<img" not in page and page.strip().endswith("<p>After</p>")
    assert not any(line.lstrip().startswith("::") for line in block.split("\n"))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_whoever_merged_is_not_named_and_an_unfinished_search_blames_no_line(lang):
    merge = Culprit("a" * 40, "b" * 40, "Merge it", 10, 15, author="Lead")
    hunks = (Hunk("a.py", 1, 1, "+x"), Hunk("b.py", 2, 1, "+y"))
    narrowed = Narrowed("c" * 40, "Slow", "Dev", hunks=hunks, of_hunks=9, share=1, obstacle="budget")
    text = " ".join(
        finding_text.where(Finding(search=Culprits((merge,)), narrowed=narrowed), "", Phrases(lang))
    )
    assert "`Dev`" in text and "Lead" not in text and "9" in text and "%" not in text
    assert narrowed_text.diff_lines(narrowed) == []
