"""GitHub's issue API on loopback, with the faults and limits that Gitea does not have."""

import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

REPO = "/repos/team/models"


@dataclass
class Fault:
    verb: str
    path: str  # a regular expression, searched for
    status: int | None  # None drops the connection
    stored: bool = False  # the request takes effect all the same
    times: int = 1
    headers: dict = field(default_factory=dict)
    message: str = "Fault"


class FakeGitHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.login = "github-actions[bot]"
        self.user = None  # whom the token may say that it is
        self.issues, self.comments, self.faults, self.requests = [], [], [], []
        self.permissions = {}  # by login
        self.pulls, self.activity, self.reactions, self.statuses, self.commits = {}, {}, set(), [], {}
        self.objects, self.branches, self.drafts = {}, {}, []  # what the tracker has pushed and opened
        self.merged = {}  # the number of the pull request that brought each commit in
        self.contexts = {}  # the latest state of each status
        self.edits = {}  # when each comment was last edited, by its node id; only GraphQL tells
        self.ids = itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def writes(self):
        return [request for request in self.requests if request[0] != "GET"]

    def add_issue(self, title, body="", login=None, **extra):
        number = next(self.ids)
        issue = {"id": number, "number": number, "url": f"{self.url}{REPO}/issues/{number}"}
        self.issues.append(
            issue | {"title": title, "body": body, "user": {"login": login or self.login}} | extra
        )
        return self.issues[-1]

    def add_comment(self, number, body, login=None):
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        key = next(self.ids)
        comment = {"id": key, "issue": number, "html_url": f"{self.url}/issues/{number}#issuecomment-{key}"}
        comment |= {"issue_url": f"{self.url}{REPO}/issues/{number}", "created_at": now, "updated_at": now}
        comment |= {"node_id": f"IC_{key}"}
        self.comments.append(comment | {"body": body, "user": {"login": login or self.login}})
        return self.comments[-1]

    def edit_comment(self, comment, at):
        comment["updated_at"] = self.edits[comment["node_id"]] = at

    def graphql(self, body):
        node = body["variables"]["id"]
        if "lastEditedAt" in body["query"] and any(each.get("node_id") == node for each in self.comments):
            return {"data": {"node": {"lastEditedAt": self.edits.get(node)}}}
        return {"data": {"node": None}, "errors": [{"type": "NOT_FOUND"}]}

    def add_pull(self, sha, repository="team/models", pushed_at="2020-01-01T00:00:00Z"):
        number = self.add_issue("A pull request", login="someone", pull_request={})["number"]
        head = {"sha": sha, "ref": "topic", "repo": {"full_name": repository}}
        self.pulls[number] = {"head": head, "base": {"ref": "main"}, "updated_at": pushed_at}
        self.activity[repository] = [{"after": sha, "timestamp": pushed_at}]
        return number

    def about_commands(self, path, body):
        if path == f"{REPO}/issues/comments":
            return 200, list(self.comments)
        if match := re.fullmatch(rf"{REPO}/issues/comments/(\d+)/reactions", path):
            self.reactions.add((int(match[1]), body["content"]))
            return 201, body
        if match := re.fullmatch(rf"{REPO}/pulls/(\d+)", path):
            return 200, self.pulls[int(match[1])]
        if match := re.fullmatch(r"/repos/(.+)/activity", path):
            return 200, self.activity.get(match[1], [])
        if match := re.fullmatch(rf"{REPO}/statuses/(\w+)", path):
            self.statuses.append((match[1], body["state"]))
            self.contexts[body["context"]] = body["state"]
            return (201, body) if len(body["description"]) <= 140 else (422, {"message": "Validation Failed"})
        if match := re.fullmatch(rf"{REPO}/commits/(\w+)/pulls", path):
            merged = {"number": self.merged[match[1]], "merged_at": "then"} if match[1] in self.merged else {}
            return 200, [{"user": {"login": self.commits[match[1]]}} | merged] if match[
                1
            ] in self.commits else []
        return None

    def about_patches(self, verb, path, body):
        if path == f"{REPO}/pulls" and verb == "GET":
            return 200, list(self.drafts)
        if path == f"{REPO}/pulls":
            self.drafts.append(self.add_issue(**body, pull_request={}))
            return 201, self.drafts[-1]
        if match := re.fullmatch(rf"{REPO}/branches/(.+)", path):
            return (200, {}) if f"refs/heads/{match[1]}" in self.branches else None
        if path == f"{REPO}/git/refs":
            self.branches[body["ref"]] = body["sha"]
            return 201, body
        if match := re.fullmatch(rf"{REPO}/git/commits/(\w+)", path):
            return 200, {"tree": {"sha": f"tree of {match[1]}"}}
        if re.fullmatch(rf"{REPO}/git/(blobs|trees|commits)", path):
            self.objects[sha := f"{next(self.ids):040}"] = body
            return 201, {"sha": sha}
        return None

    def answer(self, verb, path, body):
        if path == "/graphql":
            return 200, self.graphql(body)
        if path == "/user" and self.user:
            return 200, {"login": self.user}
        if path == "/user":
            return 403, {"message": "Resource not accessible by integration"}
        if len(body.get("body", "")) > 65_536 or len(body.get("title", "")) > 256:
            return 422, {"message": "Validation Failed"}
        if match := re.fullmatch(rf"{REPO}/collaborators/([^/]+)/permission", path):
            return 200, {"permission": self.permissions.get(unquote(match[1]), "read")}
        if found := self.about_commands(path, body) or self.about_patches(verb, path, body):
            return found
        if path == REPO:
            return 200, {"has_issues": True}
        if path == f"{REPO}/issues" and verb == "POST" and "title" not in body:
            return 422, {"message": "Invalid request"}
        if path == f"{REPO}/issues":
            return (200, self.issues[::-1]) if verb == "GET" else (201, self.add_issue(**body))
        if match := re.fullmatch(rf"{REPO}/issues/comments/(\d+)", path):
            for comment in (c for c in self.comments if c["id"] == int(match[1])):
                if verb == "DELETE":
                    self.comments.remove(comment)
                    return 204, None
                comment.update(body)
                return 200, comment
        if match := re.fullmatch(rf"{REPO}/issues/(\d+)(/comments|/labels)?", path):
            for issue in (i for i in self.issues if i["number"] == int(match[1])):
                if match[2] != "/comments":
                    issue.update(body)
                    return 200, issue
                if verb == "GET":
                    return 200, [c for c in self.comments if c["issue"] == issue["number"]]
                if issue.get("locked"):
                    return 403, {"message": "Unable to create comment because issue is locked."}
                return 201, self.add_comment(issue["number"], body["body"])
            return 410, {"message": "This issue was deleted"}
        return 404, {"message": "Not Found"}


class Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        server, address = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length") or 0)) or "{}")
        server.requests.append((self.command, address.path))
        due = (
            f
            for f in server.faults
            if f.times and f.verb in (self.command, "*") and re.search(f.path, address.path)
        )
        fault, headers = next(due, None), {}
        if fault is None or fault.stored:
            status, data = server.answer(self.command, address.path, body)
        if fault:
            fault.times -= 1
            if fault.status is None:
                return
            status, data, headers = fault.status, {"message": fault.message}, fault.headers
        if isinstance(data, list):
            query = dict(parse_qsl(address.query))
            data = [each for each in data if each.get("updated_at", "9") >= query.get("since", "")]
            size, page = min(100, int(query.get("per_page", 30))), int(query.get("page", 1))
            if len(data) > size * page:
                following = urlencode(query | {"page": page + 1})
                headers = {"Link": f'<{server.url}{address.path}?{following}>; rel="next"'}
            data = data[size * (page - 1) : size * page]
        content = b"" if data is None else json.dumps(data).encode()
        self.send_response(status)
        for name, value in {
            **headers,
            "Content-Type": "application/json",
            "Content-Length": len(content),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = handle_any

    def log_message(self, *_):
        pass
