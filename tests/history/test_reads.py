"""Reading brings the incidents up to date, and changes nothing else that a later command is told."""

import sqlite3
from contextlib import closing

import pytest

import tracker as package
from helpers import Repo, tracker, write
from histories import imported, incidents, noisy
from tracker.config.settings import load


def everything_stored():
    with closing(sqlite3.connect(load().db)) as connection:
        return list(connection.iterdump())


def read_in_every_way():
    for command in ("report", "incidents", "export", "history net", "check --fail-on failure"):
        tracker(*command.split())
    with package.open_history() as history:
        history.incidents()


@pytest.mark.parametrize(
    "settings", ["floors: {latency: {relative: 0.5}}", "aliases: {net: net2}", "repo: code"]
)
def test_a_readers_settings_and_repository_leave_the_database_as_it_is(settings):
    repo = Repo("code")
    rows = [f"2026-03-0{n},{repo.commit()},net,{value}" for n, value in enumerate([10] * 6 + [13] * 3, 1)]
    tracker("import", write("in.csv", "\n".join(["date,commit,case,latency_ms", *rows])))
    before = everything_stored()
    write("tracker.yaml", settings)
    read_in_every_way()
    assert everything_stored() == before


def test_once_the_incidents_are_up_to_date_reading_stores_nothing():
    imported(noisy((100, 10), (130, 4)), case="net")
    assert incidents()
    before = everything_stored()
    read_in_every_way()
    assert everything_stored() == before


def test_floors_for_cases_in_another_order_are_other_rules():
    wide, own = "'*': {latency: {relative: 0.5}}", "net: {latency: {relative: 0.1}}"
    write("tracker.yaml", f"case_floors: {{{own}, {wide}}}")
    imported(noisy((100, 10), (130, 4)), case="net")
    assert incidents() == []
    write("tracker.yaml", f"case_floors: {{{wide}, {own}}}")
    assert [each["state"] for each in incidents()] == ["open"]
