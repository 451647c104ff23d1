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
    """Empty where there is no site."""
    page = site_url if site_url.endswith(".html") else f"{site_url}/"
    return site_url and f"{page}#{view}?{urlencode(query, quote_via=quote)}"
