"""Addresses of the dashboard's views, as templates/site/scripts/routes.js reads them."""

from datetime import date
from urllib.parse import quote, urlencode


def latest(site_url: str, line: str) -> str:
    return _view(site_url, "overview", branch=line) if line else site_url


def night(site_url: str, last: date, line: str) -> str:
    return _view(site_url, "overview", night=last, branch=line)


def case(site_url: str, name: str, testbed: str, line: str) -> str:
    return _view(site_url, "case", name=name, testbed=testbed, branch=line)


def incident(site_url: str, number: int) -> str:
    """Incidents are numbered across all branches, so the page finds this one's by itself."""
    return _view(site_url, "incident", id=number)


def _view(site_url: str, view: str, /, **query: object) -> str:
    """The address of one view, or an empty string if no dashboard is published."""
    if not site_url:
        return ""
    page = site_url if site_url.endswith(".html") else f"{site_url}/"
    given = {key: value for key, value in query.items() if value}
    return f"{page}#{view}?{urlencode(given, quote_via=quote)}"
