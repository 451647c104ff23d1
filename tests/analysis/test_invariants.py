"""What must hold for any history. Each is generated from a seed, and stored as `nightly` stores it."""

import os
import random
from dataclasses import dataclass, field
from statistics import median

import pytest

from helpers import store_night, tracker, write
from histories import dashboard_file, dashboard_index, incidents, night, report, sha
from tracker.analysis import gate
from tracker.config.settings import load
from tracker.history import History
from tracker.report.comment import headline, tables
from tracker.report.phrases import Phrases

NIGHTS = 56
QUIET = 9  # nights between two steps of one case
seeds = pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_SEEDS", 2))))


@dataclass
class Case:
    name: str
    has_habits: bool
    levels: list = field(default_factory=list)  # the truth, for each night
    values: list = field(default_factory=list)  # what was measured, or None

    def steps(self):
        """Each step for the worse: its night, and the levels before and after."""
        pairs = zip(self.levels, self.levels[1:], strict=False)
        return [(number, old, new) for number, (old, new) in enumerate(pairs, 1) if new > old]


def generate(seed):
    """Steps and reverts in every case; and spikes, a second mode, gaps or an early end in some."""
    draw, cases = random.Random(seed), []
    for trait in ("plain", "plainer", "spikes", "modes", "gaps", "removed"):
        case, stack, last_step = Case(trait, trait in ("spikes", "modes")), [100.0], 0
        for number in range(NIGHTS):
            if number - last_step >= QUIET and draw.random() < 0.15:
                last_step = number
                if len(stack) > 1 and draw.random() < 0.5:
                    stack.pop()
                else:
                    stack.append(stack[-1] * draw.choice([1.08, 1.3, 2, 0.6]))
            value = stack[-1] * draw.gauss(1, 0.003)
            if (trait == "spikes" and number % 9 == 4) or (trait == "modes" and draw.random() < 0.2):
                value *= 1.2
            is_absent = (trait == "gaps" and number % 5 == 3) or (trait == "removed" and number > 35)
            case.levels.append(stack[-1])
            case.values.append(None if is_absent else value)
        cases.append(case)
    return cases


def store(cases, number, names=None):
    results = {(names or {}).get(c.name, c.name): c.values[number] for c in cases if c.values[number]}
    store_night(night(number), sha(number), results)


def known_on(number):
    with History.open(load()) as history:
        return history.night(night(number))


def live_regressions(day, states=("open", "suspected")):
    return [
        (i, each) for i in day.incidents if i.kind == "regression" and i.state in states for each in i.live
    ]


def eventful(seed):
    """Yields each night as readers saw it, while people accept, a case is renamed and nights come late."""
    cases, draw, names, late = generate(seed), random.Random(seed), {}, []
    for number in range(NIGHTS):
        if number == 30:
            names = {"plain": "renamed"}
            write("tracker.yaml", "aliases: {plain: renamed}")
        if number > 5 and not late and draw.random() < 0.08:
            late.append(number)
            continue
        store(cases, number, names)
        if late and draw.random() < 0.5:
            known_on(number)
            store(cases, late.pop(), names)
        day = known_on(number)
        yield number, {names.get(case.name, case.name): case for case in cases}, day
        if (open_ := live_regressions(day, ["open"])) and draw.random() < 0.1:
            tracker("accept", open_[0][0].id, "--note", f"Accepted on night {number}")


@seeds
def test_1_no_green_headline_while_a_point_is_far_worse(seed):
    checked = 0
    for number, cases, day in eventful(seed):
        for key, trend in day.trends.items():
            case = cases[key.case.name]
            far = 1.5 if case.has_habits else 1.06
            has_stepped = number > 0 and case.levels[number] > far * case.levels[number - 1]
            if has_stepped or (trend.difference.verdict and trend.difference.change > far - 1):
                checked += 1
                assert headline.judgement(day, Phrases("en"))[0] != "🟢", (number, case.name)
    assert checked > 5


@seeds
def test_2_one_step_is_in_one_incident_at_its_commit_with_its_size(seed):
    cases, checked = generate(seed), 0
    for number in range(NIGHTS):
        store(cases, number)
    for case in (each for each in cases if not each.has_habits):
        for number, old, new in case.steps():
            seen = [n for n in range(number, min(number + 6, NIGHTS)) if case.values[n]]
            if len(seen) >= 4:
                checked += 1
                told = [
                    each
                    for _, each in live_regressions(known_on(seen[-1]), ["open"])
                    if each.case == case.name and each.bad.sha == sha(seen[0])
                ]
                assert [each.levels for each in told] == [pytest.approx((old, new), rel=0.015)]
    # And no case without habits is accused of anything else.
    for incident in known_on(NIGHTS - 1).incidents:
        for each in incident.members if incident.kind == "regression" and incident.confirmed_on else ():
            [case] = [case for case in cases if case.name == each.case]
            near = {sha(n + gap) for n, _, _ in case.steps() for gap in (0, 1)}
            assert case.has_habits or each.bad.sha in near
    assert checked > 2


@seeds
def test_3_what_an_open_incident_says_is_true_tonight(seed):
    checked = 0
    for number, cases, day in eventful(seed):
        claimed = {}
        for _, each in live_regressions(day, ["open"]):
            checked += 1
            case, (before, after) = cases[each.case], each.levels
            assert any(case.values[max(0, number - 9) : number + 1]), "no longer measured"
            recent = [value for value in case.values[: number + 1] if value][-9:]
            assert max(recent[-1], median(recent)) > (before + after) / 2, "no longer so"
            for low, high in claimed.get(each.case, ()):
                assert min(after, high) - max(before, low) < 0.02 * before, "said twice"
            claimed.setdefault(each.case, []).append((before, after))
    assert checked > 20


@seeds
def test_4_a_number_keeps_its_meaning_and_an_acceptance_is_never_lost(seed):
    shown = {}
    for number, _, day in eventful(seed):
        if number == 45:
            write("tracker.yaml", "{aliases: {plain: renamed}, floors: {latency: {relative: 0.1}}}")
        now = {incident.id: incident for incident in day.incidents}
        for old in shown.values():
            new = now[old.id]
            assert (new.kind, new.opened_on) == (old.kind, old.opened_on)
            assert {each.case.replace("renamed", "plain") for each in old.affected} <= {
                each.case.replace("renamed", "plain") for each in new.affected
            }
            assert old.state != "accepted" or (new.state, new.note) == ("accepted", old.note)
        shown = now
    assert any(incident.state == "accepted" for incident in shown.values())


@seeds
def test_5_at_once_or_night_by_night_gives_the_same_and_a_date_uses_nothing_later(seed, monkeypatch):
    cases, told = generate(seed), {}
    for number in range(NIGHTS):
        store(cases, number)
        told[number] = incidents(), report() if number % 8 == 0 else None
    monkeypatch.setenv("TRACKER_DB", "at-once.db")
    for number in range(NIGHTS):
        store(cases, number)
    for number, (listed, text) in told.items():
        assert incidents("--date", night(number)) == listed
        assert text in (None, text and report("--date", night(number)))


@seeds
def test_6_the_headline_the_table_the_gate_and_the_dashboard_agree(seed):
    for number, _, day in eventful(seed):
        say = Phrases("en")
        mark, cells = headline.judgement(day, say)[0], str(tables.main_tables(day, say))
        is_open, is_doubted = (bool(gate.tripped(day, [trigger])) for trigger in ("regression", "suspected"))
        assert (mark in "🔴🟠") == is_open and not (mark == "🟢" and is_doubted)
        assert ("🔴" in cells) <= is_open and ("🟡" in cells) <= is_doubted
        if number % 11 == 10:
            index = dashboard_index()
            assert dashboard_file(f"night-{len(index['nights']) - 1}")["words"]["en"]["verdict"][0] == mark
            drawn = {row["name"] for row in index["cases"] if row["metrics"][0]["marks"][-1] in "123"}
            assert drawn == {key.case.name for key in day.worse}
            marked = {
                row[0] for table in tables.main_tables(day, say) for row in table.rows if row[2][:1] in "🔴🟡"
            }
            assert drawn <= marked
