import contextlib
import os
from pathlib import Path

import pytest

import gitea
from helpers import Repo, light_suite, store_night, tracker, wait_for, write
from histories import incidents
from projects import Project
from tracker.github.api import Api

pytestmark = pytest.mark.xdist_group("gitea")


@pytest.fixture(scope="module")
def server():
    if not (program := gitea.find_program()):
        pytest.skip("Gitea is not installed; .ci/run installs it")
    with gitea.running(program) as running:
        yield running


@pytest.fixture
def repo(server, monkeypatch):
    name = f"models-{os.urandom(4).hex()}"
    server.call("POST", "/user/repos", {"name": name})
    monkeypatch.setenv("GITHUB_API_URL", server.url)
    monkeypatch.setenv("GITHUB_REPOSITORY", f"bot/{name}")
    monkeypatch.setenv("GITHUB_TOKEN", server.tokens["bot"])
    return f"/repos/bot/{name}"


@pytest.mark.slow
def test_a_night_is_posted_once_and_edited_as_it_gains_results(server, repo):
    light_suite(extra="matrix: {size: [1, 2]}")
    night = ("nightly", "--suite", "suite.yaml", "--date", "2026-06-24", "--post")
    tracker(*night, "--only", "toy_1")
    [issue] = server.call("GET", f"{repo}/issues")
    assert issue["title"] == "202606_PyTorch_All_Models_Test_Report_On_main"
    [first] = server.call("GET", f"{repo}/issues/1/comments")
    assert "toy_1" in first["body"] and "toy_2" not in first["body"]

    printed = tracker(*night).out
    tracker("publish", "--date", "2026-06-24")
    [edited] = server.call("GET", f"{repo}/issues/1/comments")
    assert edited["id"] == first["id"]
    assert "toy_2" in edited["body"] and edited["body"].startswith(printed.strip())


def test_a_closed_issue_on_a_later_page_is_found_from_another_database(server, repo, monkeypatch):
    store_night("2026-06-24", "a" * 40, {"net": 1.0})
    tracker("publish")
    server.call("PATCH", f"{repo}/issues/1", {"state": "closed", "title": "June"})
    for number in range(11):  # this server gives five a page
        server.call("POST", f"{repo}/issues", {"title": f"Other {number}"})
    monkeypatch.setenv("TRACKER_DB", "other.db")
    store_night("2026-06-25", "b" * 40, {"net": 1.0})
    tracker("publish")
    assert len(server.call("GET", f"{repo}/issues/1/comments")) == 2
    assert server.call("GET", f"{repo}/issues?state=all")[0]["number"] == 12


def test_a_strangers_copy_of_our_comment_is_left_alone(server, repo):
    store_night("2026-06-24", "a" * 40, {"net": 1.0})
    tracker("publish")
    [ours] = server.call("GET", f"{repo}/issues/1/comments")
    server.call("POST", f"{repo}/issues/1/comments", {"body": "Mine\n" + ours["body"]}, user="stranger")
    server.call("DELETE", f"{repo}/issues/comments/{ours['id']}")
    tracker("publish", "--date", "2026-06-24")
    theirs, again = server.call("GET", f"{repo}/issues/1/comments")
    assert theirs["body"].startswith("Mine") and again["body"] == ours["body"]


def test_an_empty_repository_gets_its_first_report_by_init_a_commit_and_a_night(server, repo, monkeypatch):
    project = Repo(".")
    project.git("remote", "add", "origin", server.url.replace("/api/v1", repo.removeprefix("/repos")))
    tracker("init")
    assert f'api_url: "{server.url}"' in Path("tracker.yaml").read_text()
    monkeypatch.delenv("GITHUB_API_URL")
    monkeypatch.delenv("GITHUB_REPOSITORY")
    project.commit()
    assert "may write issues" in tracker("doctor").out and server.call("GET", f"{repo}/issues") == []
    tracker("nightly", "--only", "sort_1000", "--post")
    assert "| sort_1000 |" in server.call("GET", f"{repo}/issues/1/comments")[0]["body"]
    server.call("PATCH", repo, {"has_issues": False})
    assert "switch issues on" in tracker("doctor", code=1).out


@pytest.mark.parametrize(
    ("poster", "author", "permission", "issues"),
    [("bot", "stranger", "read", 2), ("bot", "stranger", "write", 1), ("stranger", "bot", "write", 1)],
)
def test_an_issue_with_the_months_title_is_used_if_its_author_may_write(
    server, repo, monkeypatch, permission, issues, poster, author
):
    """`bot` owns the repository. Only an owner may ask Gitea for a user's permission."""
    server.call("PUT", f"{repo}/collaborators/stranger", {"permission": permission})
    server.call("POST", f"{repo}/issues", {"title": "202606_Models_All_Models_Test_Report_On_main"}, author)
    monkeypatch.setenv("GITHUB_TOKEN", server.tokens[poster])
    store_night("2026-06-24", "a" * 40, {"net": 1.0})
    tracker("publish")
    assert len(server.call("GET", f"{repo}/issues")) == issues


def test_a_team_lives_a_month_with_comments_alone(server, repo):
    server.call("PUT", f"{repo}/collaborators/writer", {"permission": "write"})
    project = Project()
    project.settings(search_budget_s=0)
    address = (
        server.url.replace("//", f"//bot:{server.tokens['bot']}@").removesuffix("/api/v1")
        + repo[len("/repos") :]
    )

    def comments(number=1):
        return server.call("GET", f"{repo}/issues/{number}/comments")

    def say(text, user="writer", number=1):
        comment = server.call("POST", f"{repo}/issues/{number}/comments", {"body": text}, user)
        tracker("respond", "--budget-s", "600")
        return next((c["body"] for c in comments(number) if f"answer {comment['id']} " in c["body"]), None)

    def nights(count, **changes):
        project.grow(3 if changes else 1, **{f"at{len(project.shas) + 1}": changes})
        return [project.night("--post") for _ in range(count)][-1]

    def body():
        return server.call("GET", f"{repo}/issues/1")["body"]

    nights(5)
    # A commit makes it slower. The team asks which, and then accepts it.
    assert nights(2, level="12").startswith("### 🔴") and "/tracker accept 1 NOTE" in body()
    assert say("/tracker accept 1 mine now", "stranger") is None
    assert project.shas[-2] in say("/tracker bisect 1") and "Culprit" in body()
    assert "accept ID NOTE" in say("/tracker acept 1 it is meant")
    assert "Accepted incident 1" in say("/tracker accept 1 it is meant") and "Nothing is open" in body()
    assert nights(6).startswith("### 🟢")
    # Another job has the machine for two nights. The next night picks the comment up by itself.
    write("machine", "1.5")
    assert nights(2).startswith("### 🔴")
    write("machine", "1")
    asked = server.call(
        "POST", f"{repo}/issues/1/comments", {"body": "/tracker dismiss 2 a stray job"}, "writer"
    )
    assert nights(4).startswith("### 🟢")
    assert [
        each["content"] for each in server.call("GET", f"{repo}/issues/comments/{asked['id']}/reactions")
    ] == ["+1"]
    # One night crashes.
    write("machine", "0 1")
    assert nights(1).startswith("### 🔴")
    assert "Excluded 1 result" in say("/tracker exclude 2026-03-20 the disk was full")
    assert "the disk was full" in next(
        c["body"] for c in comments() if "comment 2026-03-20 part" in c["body"]
    )
    assert nights(5).startswith("### 🟢")
    tracker("check", "--date", "2026-03-25")
    # A pull request is slower. Its author pushes again after the writer has asked.
    project.git("push", "-q", address, "main")
    project.git("switch", "-qc", "topic")
    project.commit(files={"README": "Hello"})
    slower = project.commit(files={"level": "20"})
    project.git("push", "-q", address, "topic")
    wait_for(lambda: len(server.call("GET", f"{repo}/branches") or ()) == 2)
    number = server.call("POST", f"{repo}/pulls", {"title": "Topic", "head": "topic", "base": "main"})[
        "number"
    ]
    server.call("POST", f"{repo}/issues/{number}/comments", {"body": "/tracker compare"}, "writer")
    later = project.commit(files={"level": "12"})
    project.git("push", "-q", address, "topic")
    project.git("switch", "-q", "main")
    wait_for(lambda: later in str(server.call("GET", f"{repo}/issues/{number}/timeline")))
    assert "the same" in say("/tracker compare", number=number)
    for sha, state in ((slower, "failure"), (later, "success")):
        assert server.call("GET", f"{repo}/commits/{sha}/status")["state"] == state
    # The case breaks for good, and is retired.
    assert nights(1, level="0").startswith("### 🔴")
    assert "Retired the case" in say("/tracker retire toy nobody needs it") and "Nothing is open" in body()
    assert not nights(1).startswith("### 🔴")


class Killed(BaseException):
    pass


def test_a_patch_is_opened_once_through_any_kill_and_merging_it_recovers(server, repo, monkeypatch):
    server.call("PUT", f"{repo}/collaborators/writer", {"permission": "write"})
    project = Project()
    project.slow_night("--post")
    host = server.url.replace("//", f"//bot:{server.tokens['bot']}@").removesuffix("/api/v1")
    address = host + repo.removeprefix("/repos")
    project.git("push", "-q", address, "main")
    wait_for(lambda: server.call("GET", f"{repo}/branches"))

    def ask(user):
        server.call("POST", f"{repo}/issues/1/comments", {"body": "/tracker patch 1"}, user)

    ask("stranger")
    tracker("respond")
    assert len(server.call("GET", f"{repo}/branches")) == 1

    # Each try dies just after a write that no earlier one has made, before it can note that.
    ask("writer")
    request, written = Api._request, []

    def dying(api, verb, path, *others):
        answer = request(api, verb, path, *others)
        if verb != "GET" and path not in written:
            written.append(path)
            raise Killed
        return answer

    with monkeypatch.context() as patched:
        patched.setattr(Api, "_request", dying)
        for _ in range(10):
            with contextlib.suppress(Killed):
                tracker("respond")
    assert {f"{repo}/diffpatch", f"{repo}/pulls"} < set(written)
    ask("writer")
    tracker("respond")
    [pull] = server.call("GET", f"{repo}/pulls?state=all")
    assert pull["draft"] and "own tests were not run" in pull["body"] and "-10\n+15" in pull["body"]
    assert len(server.call("GET", f"{repo}/branches")) == 2
    answers = [
        c["body"] for c in server.call("GET", f"{repo}/issues/1/comments") if "comment answer" in c["body"]
    ]
    assert [f"pull request #{pull['number']}" in each for each in answers] == [True, True]

    path = f"{repo}/pulls/{pull['number']}"
    server.call("PATCH", path, {"title": "Undo it"})
    wait_for(lambda: server.call("GET", path)["mergeable"])
    server.call("POST", f"{path}/merge", {"Do": "squash", "delete_branch_after_merge": True}, "writer")
    project.git("pull", "-q", "--ff-only", address, "main")
    assert Path("project/notes").exists()
    project.night("--post")
    assert [each["state"] for each in incidents()] == ["recovered"]
    ask("writer")
    tracker("respond")
    assert (
        len(server.call("GET", f"{repo}/pulls?state=all")) == len(server.call("GET", f"{repo}/branches")) == 1
    )
