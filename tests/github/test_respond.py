"""Commands in comments, against the fake GitHub: permissions, edits, faults and limits."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from fake_github import Fault
from helpers import Repo, html, light_suite, store_night, tracker, write
from projects import Project
from tracker.config.settings import load
from tracker.conversation import commands
from tracker.jobs import delivery
from tracker.measure.locks import Lock


@pytest.fixture
def alarm(hub):
    """Incident 1 is open, on issue 1."""
    for day, level in enumerate([10.0] * 5 + [15.0] * 2, 1):
        store_night(f"2026-03-0{day}", f"{day}a" * 20, {"net": level, "other": 5.0})
    tracker("publish")
    hub.permissions["writer"] = "write"
    return hub


def state():
    return json.loads(tracker("incidents", "--format", "json").out)[0]["state"]


def answers(hub):
    return [each["body"] for each in hub.comments if "tracker:comment answer" in each["body"]]


def ask(hub, text, number=1):
    hub.add_comment(number, text, "writer")
    tracker("respond")
    return answers(hub)[-1]


@pytest.mark.parametrize(
    "text",
    [
        "> /tracker accept 1 quoted",
        "> They said:\n/tracker accept 1 still quoted",
        "```\n/tracker accept 1 fenced\n```",
        "~~~\n/tracker accept 1 fenced and never closed",
        "    /tracker accept 1 indented",
        "<!--\n/tracker accept 1 hidden\n-->",
        "`a span\n/tracker accept 1 inside`",
        "Try /tracker accept 1 next time",
        "/trackers are fine",
    ],
)
def test_only_a_line_of_the_writers_own_is_a_command(text):
    assert commands.lines_in(text) == []
    assert commands.lines_in(f"Thanks.\n/tracker retire *a* it is old\n\n{text}") == [
        "/tracker retire *a* it is old"
    ]


def test_a_writer_is_obeyed_once_also_while_the_machine_is_measuring(alarm):
    lock = Lock(load().lock)
    lock.take()
    comment = alarm.add_comment(1, "Looked at it.\r\n/tracker accept #1 <b>meant</b> @everyone", "writer")
    for _ in range(2):
        tracker("respond")
    lock.close()
    assert state() == "accepted" and len(answers(alarm)) == 1 and alarm.reactions == {(comment["id"], "+1")}
    assert "Nothing is open" in alarm.issues[0]["body"]
    [night] = [each["body"] for each in alarm.comments if "Accepted incident 1. Latency: net" in each["body"]]
    assert "<code>&lt;b&gt;meant&lt;/b&gt; @everyone</code> (<code>writer</code>" in html(night)
    assert "open again" in ask(alarm, "/tracker accept --undo 1") and "50% slower" in alarm.issues[0]["body"]


def test_strangers_get_no_answer_even_once_they_may_write(alarm):
    for number in range(150):
        alarm.add_comment(1, f"/tracker {'bisect 1' if number % 2 else 'accept 1 mine'}", "stranger")
    alarm.requests.clear()
    tracker("respond")
    assert alarm.writes() == [] and len(alarm.requests) < 10
    alarm.permissions["stranger"] = "write"
    tracker("respond")
    assert state() == "open" and alarm.writes() == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("/tracker acept 1 fine", "Write `/tracker accept ID NOTE`."),
        ("/tracker accept 1", "`/tracker accept ID NOTE`"),
        ("/tracker exclude yesterday hot", "YYYY-MM-DD"),
        ("/tracker", "`/tracker compare [GLOB]`"),
        ("/tracker accept 99999999999999999999 fine", "There is no incident"),
        ("/tracker bisect 9", "There is no incident 9"),
        ("/tracker retire nte old", "Did you mean 'net'"),
        ("/tracker compare", "works on a pull request"),
        ("/tracker accept 1 fine\n" * 11, "10 commands at most"),
    ],
)
def test_a_mistake_gets_the_right_spelling(alarm, text, said):
    assert said in ask(alarm, text) and state() == "open"
    assert "confused" in {content for _, content in alarm.reactions}


def test_an_edited_comment_is_not_carried_out(alarm):
    alarm.edit_comment(alarm.add_comment(1, "/tracker accept 1 slipped in", "writer"), "2999-01-01T00:00:00Z")
    tracker("respond")
    assert "edited" in answers(alarm)[0] and state() == "open"
    assert "Dismissed" in ask(alarm, "/tracker dismiss 1 noise")


def updated_a_second_later(hub):
    comment = hub.add_comment(1, "/tracker accept 1 meant", "writer")
    comment["updated_at"] = (datetime.fromisoformat(comment["created_at"]) + timedelta(seconds=1)).isoformat()
    return comment


def test_a_comment_whose_time_moved_with_no_edit_is_carried_out_once_github_says_so(alarm, monkeypatch):
    updated_a_second_later(alarm)
    with monkeypatch.context() as spent:
        spent.setattr(alarm, "graphql", lambda _: {"errors": [{"type": "RATE_LIMITED"}]})
        tracker("respond", code=3)
    assert answers(alarm) == []
    tracker("respond")
    assert state() == "accepted"


@pytest.mark.parametrize("node_id", [None, "IC_hidden"])
def test_where_the_server_cannot_say_a_moved_time_counts_as_an_edit(alarm, node_id, monkeypatch):
    updated_a_second_later(alarm)["node_id"] = node_id
    monkeypatch.setattr(
        alarm, "graphql", lambda _: {"data": {"node": None}, "errors": [{"type": "FORBIDDEN"}]}
    )
    tracker("respond")
    assert "edited" in answers(alarm)[0] and state() == "open"


@pytest.mark.parametrize(
    "fault",
    [
        Fault("POST", r"/1/comments", 502, stored=True, times=9),
        Fault("POST", "reactions", None, times=9),
        Fault("GET", "permission", 403, times=9, message="API rate limit exceeded"),
        Fault("PATCH", r"issues/1$", 500, times=9),
    ],
)
def test_a_fault_on_the_way_neither_loses_a_command_nor_repeats_it(alarm, fault):
    alarm.add_comment(1, "/tracker exclude 2026-03-02 too hot\n/tracker accept 1 meant", "writer")
    alarm.faults.append(fault)
    tracker("respond", code=0 if fault.stored else 3)
    alarm.faults.clear()
    tracker("respond")
    assert len(json.loads(tracker("exclude", "--list", "--format", "json").out)) == 1
    assert len(answers(alarm)) == 1 and "Nothing is open" in alarm.issues[0]["body"]


def test_a_restored_backup_does_not_carry_out_what_was_answered(alarm):
    tracker("backup", "old.db")
    ask(alarm, "/tracker exclude 2026-03-02 too hot")
    assert "0 comments" in tracker("respond", "--db", "old.db").err


def test_a_night_answers_first_and_between_its_cases_and_survives_a_fault(alarm, monkeypatch):
    monkeypatch.setattr(delivery, "LISTEN_EVERY_S", 0)
    body = f"""
        import http.client
        if params["n"] == 1:
            server = http.client.HTTPConnection("127.0.0.1", {alarm.server_port})
            comment = json.dumps(dict(body="/tracker retire other old"))
            server.request("POST", "/repos/team/models/issues/1/comments", comment)
            server.getresponse()
        report("latency", 1)
    """
    light_suite(body, "matrix: {n: [1, 2]}")
    alarm.permissions[alarm.login] = "write"
    alarm.add_comment(1, "/tracker accept 1 meant", "writer")
    night = ("nightly", "--suite", "suite.yaml", "--post", "--date")
    assert "Retired" in tracker(*night, "2026-03-08").out and state() == "accepted"
    alarm.faults.append(Fault("GET", r"issues/comments$", 500, times=99))
    assert "could not be answered" in tracker(*night, "2026-03-09").err
    assert any("tracker:comment 2026-03-09" in each["body"] for each in alarm.comments)


@pytest.fixture
def project(hub):
    project = Project()
    project.night()
    project.git("switch", "-qc", "topic")
    hub.permissions["writer"] = "admin"
    return project


def test_a_pull_request_is_measured_as_it_was_when_the_writer_asked(hub, project):
    asked = project.commit(files={"README": "Hello"})
    number = hub.add_pull(asked)
    hub.add_comment(number, "/tracker compare toy", "writer")
    later = hub.pulls[number]["head"]["sha"] = project.commit(files={"level": "20"})
    hub.activity["team/models"].insert(0, {"after": later, "timestamp": "2999-01-01T00:00:00Z"})
    project.git("switch", "-q", "main")
    project.commit(files={"level": "5"})
    tracker("respond")
    assert hub.statuses == [(asked, "pending"), (asked, "success")]
    [comparison] = [each["body"] for each in hub.comments if "comment comparison" in each["body"]]
    assert "this pull request" in comparison and "base (" in comparison and "floor" not in comparison
    hub.activity.clear()
    hub.pulls[number]["updated_at"] = "2999-01-01T00:00:00Z"
    assert "ask again" in ask(hub, "/tracker compare", number)


def respond_in_the_job_of(comment, monkeypatch):
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(write("event.json", json.dumps({"comment": comment}))))
    tracker("respond")


def test_a_commit_pushed_after_a_jobs_checkout_is_left_for_its_own_job(hub, project, monkeypatch):
    early = project.commit(files={"README": "Hello"})
    project.git("clone", "-q", ".", "../later")
    later = Repo("later")
    late = later.commit(files={"README": "Again"})
    of_late, of_early = (
        hub.add_comment(hub.add_pull(sha), "/tracker compare", "writer") for sha in (late, early)
    )
    hub.activity.clear()
    respond_in_the_job_of(of_early, monkeypatch)
    assert hub.statuses == [(early, "pending"), (early, "success")] and len(answers(hub)) == 1
    project.git("fetch", "-q", str(later.path))
    respond_in_the_job_of(of_late, monkeypatch)
    assert hub.statuses[2:] == [(late, "pending"), (late, "success")] and len(answers(hub)) == 2


def test_a_search_of_commits_that_a_jobs_clone_lacks_is_left_too(alarm, monkeypatch):
    Repo("stale").commit()
    write("tracker.yaml", "repo: stale")
    comment = alarm.add_comment(1, "/tracker bisect 1", "writer")
    respond_in_the_job_of({"id": 0}, monkeypatch)
    assert answers(alarm) == [] and alarm.reactions == {(comment["id"], "eyes")}


@pytest.mark.parametrize("is_own_job", [True, False])
def test_a_commit_that_no_job_will_have_is_refused(hub, project, monkeypatch, is_own_job):
    comment = hub.add_comment(hub.add_pull("ab" * 20), "/tracker compare", "writer")
    if not is_own_job:
        comment["created_at"] = comment["updated_at"] = (datetime.now(UTC) - timedelta(hours=25)).isoformat()
    respond_in_the_job_of(comment if is_own_job else None, monkeypatch)
    assert "The clone lacks abababa" in answers(hub)[0]


def test_a_fork_is_refused_unless_the_settings_allow_it(hub, project):
    head = project.commit(files={"level": "20"})
    number = hub.add_pull(head, "stranger/models")
    assert "from a fork" in ask(hub, "/tracker compare", number) and hub.statuses == []
    project.settings(github={"allow_forks": True})
    assert "2 slower" in ask(hub, "/tracker compare", number) and hub.statuses[-1] == (head, "failure")
    assert "matches no case" in ask(hub, "/tracker compare nothing", number) and hub.statuses[-1] == (
        head,
        "error",
    )


def test_a_culprits_author_is_named_mentioned_once_and_sent_to_the_chat(hub, monkeypatch):
    received = []

    class Chat(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"])
            self.send_response(200 if len(received) > 1 else 500)
            self.end_headers()

        def log_message(self, *_):
            pass

    project = Project()
    project.settings(
        github={"mention_author": True},
        build='echo "[$TRACKER_NOTIFY]" >> ' + str(write("seen", "").resolve()),
    )
    project.quiet_nights()
    project.grow(2, at5={"level": "15"})
    hub.commits[project.shas[5]] = "dev"
    with HTTPServer(("127.0.0.1", 0), Chat) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("TRACKER_NOTIFY", f"json://127.0.0.1:{server.server_port}/notARealSecret")
        nights = [tracker("nightly", "--post", "--date", f"2026-03-0{day}") for day in (4, 5, 6)]
        server.shutdown()
    assert (
        "by `Test`" in nights[0].out
        and sum("@dev, your commit" in each["body"] for each in hub.comments) == 1
    )
    assert len(received) == 2 and project.shas[5][:7] in received[1] and "could not be sent" in nights[0].err
    assert "notARealSecret" not in "".join(
        [*(each.out + each.err for each in nights), Path("seen").read_text()]
    )
