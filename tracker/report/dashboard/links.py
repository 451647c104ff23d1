"""Addresses of the dashboard's views, as templates/site/scripts/routes.js reads them."""

from datetime import date
from urllib.parse import quote, urlencode


def night(site_url: str, last: date) -> str:
    return _view(site_url, "overview", night=last)


def case(site_url: str, name: str, testbed: str) -> str:
    return _view(site_url, "case", name=name, testbed=testbed)


def incident(site_url: str, number: int) -> str:
    return _view(site_url, "incident", id=number)


def _view(site_url: str, view: str, /, **query: object) -> str:
    """The address of one view, or an empty string if no dashboard is published."""
    if not site_url:
        return ""
    page = site_url if site_url.endswith(".html") else f"{site_url}/"
    return f"{page}#{view}?{urlencode(query, quote_via=quote)}"
