import time

import pytest

from fake_github import REPO, Fault
from helpers import exported, light_suite, store_night, tracker, write
from tracker.errors import ServiceError
from tracker.github.api import Api

TITLE = "202606_Models_All_Models_Test_Report_On_main"


@pytest.fixture(autouse=True)
def one_night():
    store_night("2026-06-24", "a" * 40, {"net": 1.0})


def test_posting_again_writes_nothing(hub):
    tracker("publish")
    assert [issue["title"] for issue in hub.issues] == [TITLE] and len(hub.comments) == 1
    hub.requests.clear()
    tracker("publish")
    assert hub.requests == []
    tracker("publish", "--date", "2026-06-24")
    assert hub.writes() == []


@pytest.mark.parametrize("status", [502, None])
@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize("path", ["/comments$", "/issues$"])
def test_a_write_whose_answer_is_lost_happens_once(hub, status, stored, path):
    hub.faults.append(Fault("POST", path, status, stored))
    tracker("publish")
    assert (len(hub.issues), len(hub.comments)) == (1, 1)


def test_results_outlive_an_outage_and_the_next_publish_sends_them(hub):
    light_suite()
    hub.faults.append(Fault("*", "", 503, times=1000))
    done = tracker("nightly", "--suite", "suite.yaml", "--date", "2026-07-01", "--post", code=3)
    assert "toy" in done.out and "`tracker publish` sends them" in done.err
    assert len(exported()) == 2
    hub.faults.clear()
    tracker("publish")
    assert [issue["title"][:6] for issue in hub.issues] == ["202606", "202607"]
    assert [comment["issue"] for comment in hub.comments] == [issue["number"] for issue in hub.issues]


def test_an_unreachable_server_is_an_outside_failure(hub, monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", "http://127.0.0.1:9")
    assert "could not be reached" in tracker("publish", code=3).err


def test_a_long_report_is_split_and_shrinks_again(hub):
    store_night("2026-06-24", "a" * 40, {f"case_{'x' * 60}_{n}": 1.0 + n for n in range(1500)})
    tracker("publish")
    bodies = [comment["body"] for comment in hub.comments]
    assert len(bodies) > 1 and all(len(body.encode()) < 61_000 for body in bodies)
    assert all(sum(f"x_{n} |" in body for body in bodies) == 1 for n in range(1500))
    write("mine/comment.md.j2", "Short")
    write("tracker.yaml", "templates: mine")
    tracker("publish", "--date", "2026-06-24")
    assert [comment["body"].split("\n")[0] for comment in hub.comments] == ["Short"]


def test_our_comment_is_found_past_the_first_page(hub):
    number = hub.add_issue(TITLE)["number"]
    for _ in range(150):
        hub.add_comment(number, "Chat", "someone")
    tracker("publish")
    tracker("publish", "--date", "2026-06-24")
    assert (len(hub.issues), len(hub.comments)) == (1, 151)


def test_a_strangers_issue_or_a_pull_request_with_our_title_is_not_used(hub):
    hub.add_issue(TITLE, login="someone", author_association="NONE")
    hub.add_issue(TITLE, pull_request={"url": "x"})
    tracker("publish")
    assert hub.comments[0]["issue"] == hub.issues[2]["number"]


@pytest.mark.parametrize("association", ["MEMBER", "CONTRIBUTOR"])  # A private member shows as the latter.
def test_a_maintainers_issue_is_used(hub, association):
    hub.permissions["someone"] = "write"
    hub.add_issue(TITLE, login="someone", author_association=association)
    tracker("publish")
    assert (len(hub.issues), len(hub.comments)) == (1, 1)


@pytest.mark.parametrize("fate", ["deleted", "moved"])
def test_a_lost_issue_is_made_anew(hub, fate):
    tracker("publish")
    old = hub.issues.pop()
    if fate == "moved":
        hub.answer, real = (
            lambda *request: (
                (200, old | {"url": f"{hub.url}/repos/team/other/issues/7"})
                if request[1] == f"{REPO}/issues/{old['number']}"
                else real(*request)
            ),
            hub.answer,
        )
    tracker("publish", "--date", "2026-06-24")
    assert hub.comments[-1]["issue"] == hub.issues[0]["number"] != old["number"]


def test_a_locked_issue_is_not_retried_and_does_not_hold_back_the_next_month(hub):
    hub.add_issue(TITLE, locked=True)
    store_night("2026-07-01", "b" * 40, {"net": 1.0})
    assert "must be unlocked" in tracker("publish", code=3).err
    assert hub.requests.count(("POST", f"{REPO}/issues/1/comments")) == 1
    assert ["2026-07-01" in comment["body"] for comment in hub.comments] == [True]


def test_a_redirected_post_is_not_taken_for_success(hub):
    hub.faults.append(Fault("POST", "/comments$", 307, headers={"Location": f"{hub.url}/elsewhere"}))
    tracker("publish", code=3)
    tracker("publish")
    assert len(hub.comments) == 1


def test_an_app_that_cannot_ask_its_own_name_still_posts_once(hub):
    hub.login = "perf-app[bot]"
    tracker("publish")
    tracker("publish", "--date", "2026-06-24")
    assert (len(hub.issues), len(hub.comments)) == (1, 1)


def test_a_duplicate_that_appeared_late_is_removed(hub):
    tracker("publish")
    hub.add_comment(hub.issues[0]["number"], hub.comments[0]["body"])
    tracker("publish", "--date", "2026-06-24")
    assert len(hub.comments) == 1


def test_the_token_is_never_shown(hub):
    hub.faults.append(Fault("*", "", 401, message="Bad credentials ghs_notARealToken123"))
    error = tracker("publish", code=3).err
    assert "has expired" in error and "notARealToken" not in error


def test_posting_without_a_token_is_refused_before_measuring(hub, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    light_suite()
    assert "GITHUB_TOKEN" in tracker("nightly", "--suite", "suite.yaml", "--post", code=2).err
    assert len(exported()) == 1


def test_title_labels_and_other_branches(hub):
    write("tracker.yaml", "github: {issue_title: 'Speed {month} {branch}', labels: [perf]}")
    store_night("2026-06-24", "b" * 40, {"net": 2.0}, branch="try", tracked=False)
    tracker("publish")
    assert [(i["title"], i["labels"]) for i in hub.issues] == [
        ("Speed 202606 main", ["perf"]),
        ("Speed 202606 try", ["perf"]),
    ]


@pytest.mark.parametrize(
    ("status", "headers", "message", "expected"),
    [
        (403, {"Retry-After": "7"}, "secondary rate limit", 7),
        (429, {}, "Too many", 60),
        (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Limit": "1000"}, "API rate limit exceeded", 31),
    ],
)
def test_rate_limits_are_waited_for_up_to_a_cap(hub, status, headers, message, expected):
    headers = headers | {"X-RateLimit-Reset": str(int(time.time()) + 30)}
    hub.faults.append(Fault("GET", "", status, headers=headers, message=message, times=2))
    waits = []
    impatient, patient = (Api(hub.url, "token", cap, waits.append) for cap in (5, 120))
    with pytest.raises(ServiceError):
        impatient.retrying(lambda: impatient.call("GET", f"{REPO}/issues"))
    assert patient.retrying(lambda: patient.call("GET", f"{REPO}/issues")) == []
    assert waits == [pytest.approx(expected, abs=5)]


def test_a_narrower_token_of_the_same_user_keeps_the_months_issue(hub):
    hub.login = hub.user = "ada"
    store_night("2026-06-24", "abcdef0", {"a": 1})
    tracker("publish", "--date", "2026-06-24")
    hub.user = None
    tracker("publish", "--date", "2026-06-24")
    assert (len(hub.issues), len(hub.comments)) == (1, 1)
