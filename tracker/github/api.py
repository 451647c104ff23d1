"""Calls to GitHub's API, with every fault sorted into "try again" or "refused"."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

import github
import requests

from tracker.errors import ServiceError
from tracker.text import sanitise
from tracker.version import __version__

ATTEMPTS = 4
TIMEOUT_S = 30
MAX_PAGES = 500

T = TypeVar("T")


class Passing(ServiceError):
    """A temporary fault. A write that met one may or may not have been stored."""

    def __init__(self, message: str, wait_s: float | None = None) -> None:
        super().__init__(message)
        self.wait_s = wait_s


class Refused(ServiceError):
    """A fault that trying again will not mend."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Api:
    def __init__(
        self, url: str, token: str, max_wait_s: float, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self.max_wait_s, self.sleep = max_wait_s, sleep
        self._url, self._token = url, token
        logging.getLogger("github").setLevel(logging.WARNING)
        # PyGithub's own retry sends a POST again after a 502 that may have stored it.
        client = github.Github(
            auth=github.Auth.Token(token),
            base_url=url,
            retry=None,
            timeout=TIMEOUT_S,
            user_agent=f"dlperf-tracker/{__version__}",
            seconds_between_requests=None,
            # GitHub asks for a second between writes; a server on this machine does not.
            seconds_between_writes=None if urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1") else 1,
        )
        self._requester = client.requester

    def retrying(self, action: Callable[[], T]) -> T:
        """Try `action` again after a temporary fault. It must check what is there before it writes."""
        waited = 0.0
        for attempt in range(ATTEMPTS):
            try:
                return action()
            except Passing as fault:
                left = self.max_wait_s - waited
                wait_s = min(2.0**attempt, left) if fault.wait_s is None else fault.wait_s
                if attempt == ATTEMPTS - 1 or wait_s > left:
                    raise
                self.sleep(wait_s)
                waited += wait_s
        raise AssertionError("unreachable")

    def call(self, verb: str, path: str, body: Mapping[str, Any] | None = None) -> Any:
        return self._request(verb, path, None, body)[1]

    def query(self, text: str, **variables: str) -> dict[str, Any]:
        """Ask the GraphQL API, which reports its faults under HTTP 200."""
        answer = self.call("POST", self._requester.graphql_url, {"query": text, "variables": variables})
        if not isinstance(answer, dict):
            raise Passing("GitHub's answer to a GraphQL query is not an object.")
        kinds = [str(error.get("type")) for error in answer.get("errors") or ()]
        if any(kind.startswith("RATE_LIMIT") for kind in kinds):
            raise Passing("GitHub's rate limit for GraphQL is spent.", 60)
        if kinds:
            raise Refused(f"GitHub refused a GraphQL query: {sanitise.one_line(kinds[0])}.", 400)
        return dict(answer.get("data") or {})

    def list(self, path: str, **query: str) -> Iterator[dict[str, Any]]:
        query = {"per_page": "100", **query}
        for _ in range(MAX_PAGES):
            headers, items = self._request("GET", path, query, None)
            if not isinstance(items, list):
                raise Passing(f"GitHub's answer to GET {path} is not a list.")
            yield from items
            # PyGithub's own paging misreads Gitea's Link header. Only the query is taken from the
            # link, so the token never goes to another host.
            links = requests.utils.parse_header_links(headers.get("link", ""))
            following = next((link["url"] for link in links if link.get("rel") == "next"), None)
            if following is None:
                return
            query = dict(parse_qsl(urlsplit(following).query))
        raise ServiceError(f"GitHub's list at {path} does not end after {MAX_PAGES} pages.")

    def _request(
        self, verb: str, path: str, query: dict[str, str] | None, body: Mapping[str, Any] | None
    ) -> tuple[dict[str, Any], Any]:
        try:
            return self._requester.requestJsonAndCheck(verb, path, parameters=query, input=body)
        except github.GithubException as error:
            raise self._classify(error, f"{verb} {path}") from None
        except (requests.RequestException, ValueError) as error:
            raise Passing(
                f"{self._url} could not be reached for {verb} {path} ({type(error).__name__}). "
                "Check that address and the network."
            ) from None
        except (AssertionError, RuntimeError):
            raise Refused(f"GitHub redirected {verb} {path} elsewhere. Check GITHUB_API_URL.", 301) from None

    def _classify(self, error: github.GithubException, what: str) -> ServiceError:
        headers = {name.lower(): value for name, value in (error.headers or {}).items()}
        said = str(error.data.get("message", "")) if isinstance(error.data, dict) else ""
        said = sanitise.one_line(said.replace(self._token, "***"))
        detail = f": {said.rstrip('.')}" if said else ""
        message = f"GitHub answered {error.status} to {what}{detail}."
        spent = headers.get("x-ratelimit-remaining") == "0"
        limited = spent or "retry-after" in headers or "rate limit" in said.lower()
        if error.status == 429 or (error.status == 403 and limited):
            if str(headers.get("retry-after")).isdigit():
                return Passing(message, float(headers["retry-after"]))
            if spent and str(headers.get("x-ratelimit-reset")).isdigit():
                return Passing(message, max(1.0, float(headers["x-ratelimit-reset"]) - time.time() + 1))
            return Passing(message, 60)
        if error.status >= 500 or error.status == 408:
            return Passing(message)
        fixes = {
            401: "GITHUB_TOKEN is wrong or has expired; a job's token lasts 24 hours.",
            403: "The token needs `issues: write`, and the issue must be unlocked and under 2,500 comments.",
            404: f"Check the repository's name, the token's access, and that the API is at {self._url}.",
            410: "Switch issues on in the repository's settings.",
        }
        return Refused(f"{message} {fixes.get(error.status, '')}".strip(), error.status)
