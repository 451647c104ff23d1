"""What a reader is told of histories that are not tidy. Values are in ms, with 0.3% of noise."""

import random
from datetime import date, timedelta

import pytest

from helpers import Repo, exported, slow, store_night, tracker, write
from histories import (
    dashboard_index,
    import_rows,
    imported,
    incidents,
    mark,
    measured,
    night,
    noisy,
    percent,
    regressions,
    report,
    sha,
)
from tracker.domain.results import Case, Testbed

both_kinds = pytest.mark.parametrize("add", [imported, measured])


@pytest.mark.parametrize("slow", [3, 4, 7, 14])
@pytest.mark.parametrize("reverted", [1, 2])
def test_a_regression_that_is_reverted_and_lands_again_is_open_again(slow, reverted):
    imported(noisy((100, 12), (130, slow), (100, reverted), (130, 20), seed=slow))
    again = 12 + slow + reverted
    assert regressions("--date", night(again - 1)) == []
    for number in (again, again + 1, again + 19):
        [incident] = regressions("--date", night(number))
        assert (incident["state"], incident["bad_commit"]) == ("open", sha(again))
        assert percent(incident) == pytest.approx(30, abs=2)


@both_kinds
def test_a_fix_that_is_undone_is_raised_that_night(add):
    add(noisy((700, 7), (80, 4), (700, 6)))
    [incident] = regressions("--date", night(11))
    assert percent(incident) == pytest.approx(775, rel=0.02) and incident["bad_commit"] == sha(11)
    assert mark("--date", night(11)) != "🟢"
    assert [(each["id"], each["state"]) for each in regressions()] == [(incident["id"], "open")]


@both_kinds
def test_a_step_after_an_acceptance_has_its_own_size(add):
    add(noisy((40, 5), (52, 5)))
    tracker("accept", regressions()[0]["id"], "--note", "Meant")
    for number, value in enumerate(noisy((156, 5)), 10):
        add([value], number)
        [incident] = regressions()
        assert percent(incident) == pytest.approx(200, rel=0.02) and incident["bad_commit"] == sha(10)


@pytest.mark.parametrize("phase", [0, 1, 4, 8, 9])
def test_spikes_neither_hide_nor_multiply_steps(phase):
    values = noisy((100, 20), (106, 10), (159, 60), seed=phase)
    imported([value * (1.25 if n % 10 == phase else 1) for n, value in enumerate(values)])
    small, large = regressions(states=["open", "recovered"])
    assert (small["state"], large["state"]) == ("open", "open")
    assert (percent(small), percent(large)) == (pytest.approx(6, abs=1), pytest.approx(50, abs=2))
    assert (small["bad_commit"], large["bad_commit"]) == (sha(20), sha(30))


def fifty_a_night(values, with_times=True):
    def when(number):
        day, commit = divmod(number, 50)
        return f"{night(day)}T{commit // 6:02}:{commit % 6}5:00Z" if with_times else night(day)

    import_rows(f"{when(n)},{sha(n)},net,{value}" for n, value in enumerate(values))


def test_two_steps_in_one_night_are_both_told_at_their_commits():
    fifty_a_night(noisy((100, 160), (140, 25), (133, 15)))
    assert [(each["kind"], each["state"], each["bad_commit"]) for each in incidents()] == [
        ("regression", "open", sha(160)),
        ("improvement", "open", sha(185)),
    ]
    assert mark() == "🔴"


@pytest.mark.parametrize("with_times", [False, True])
def test_fifty_commits_a_night_of_noise_open_nothing(with_times):
    fifty_a_night(noisy((100, 700), noise=0.01), with_times)
    assert regressions(states=["open", "recovered"]) == []


def test_commits_that_nothing_orders_show_a_step_from_other_nights_but_none_among_themselves():
    fifty_a_night(noisy((140, 25), (100, 25)), with_times=False)
    assert incidents() == []
    fifty_a_night(noisy((140, 25), (100, 25), (100, 300), (150, 100)), with_times=False)
    assert [round(percent(each), -1) for each in regressions()] == [50]


def test_the_times_in_a_file_order_the_commits_of_one_day():
    fifty_a_night(noisy((70, 10), (50, 10)))
    assert [each["kind"] for each in incidents()] == ["improvement"]
    tracker("check", "--fail-on", "regression", "--fail-on", "suspected")


def test_a_slowdown_that_is_undone_on_the_same_day_is_not_open():
    fifty_a_night(noisy((50, 68), (70, 3), (50, 3)))
    assert [(each["kind"], each["state"]) for each in incidents()] == [("regression", "recovered")]
    tracker("check")


@pytest.mark.parametrize("seed", range(6))
def test_a_slower_runner_opens_an_incident_on_its_first_visit_at_most(seed):
    draw = random.Random(seed)
    runners = [1.3 if draw.random() < 0.25 else 1 for _ in range(60)]
    import_rows(
        f"{night(n)},{sha(n)},m{case},{50 * runner * draw.gauss(1, 0.01)}"
        for n, runner in enumerate(runners)
        for case in range(5)
    )
    assert len(regressions(states=["open", "recovered"])) <= 1


@both_kinds
@pytest.mark.parametrize("nights", [1, 4])
def test_accepting_a_partial_fix_makes_it_the_baseline(add, nights):
    add(noisy((10, 10), (14, 5), (12, nights)))
    tracker("accept", regressions()[0]["id"], "--note", "Good enough")
    for number in range(15 + nights, 25):
        add([12], number)
        text = report()
        change = float(text.split("| net |")[1].split("|")[1].strip(" %").replace("−", "-"))
        assert abs(change) < 1 and "Improved" not in text and text.startswith("### 🟢")
    assert [each["state"] for each in incidents()] == ["accepted"]


@pytest.mark.parametrize(
    "other", [{"testbed": Testbed("box", "another GPU")}, {"case": Case("net", "version 2")}]
)
def test_a_regression_stays_open_in_a_form_that_cannot_be_compared_and_goes_on_in_its_own(other):
    own = {"case": Case("net", "version 1")}
    measured(noisy((100, 10), (130, 4)), **own)
    [incident] = regressions()
    measured(noisy((300, 16)), 14, **own | other)
    assert mark() == "🟠" and "no commit was measured both ways" in report()
    tracker("check", "--date", night(29), code=1)
    measured(noisy((130, 2)), 30, **own)
    assert [(each["id"], each["state"]) for each in incidents()] == [(incident["id"], "open")]
    assert "🔴 +30%" in report() and "both ways" not in report()
    assert dashboard_index()["cases"][0]["metrics"][0]["marks"].endswith("==33")


@pytest.mark.parametrize(
    "other", [{"testbed": Testbed("box", "another GPU")}, {"case": Case("net", "version 2")}]
)
def test_a_regression_is_carried_by_a_commit_that_both_forms_measured(other):
    own = {"case": Case("net", "version 1"), "testbed": Testbed("box", "a GPU")}
    measured(noisy((100, 10), (130, 4)), **own)
    before = incidents()
    new = own | other
    store_night(night(14), sha(13), {new["case"]: 65}, testbed=new["testbed"])
    measured(noisy((65, 2)), 15, **new)
    [incident] = incidents()
    assert (incident["id"], incident["state"], incident["bad_commit"]) == (1, "open", sha(10))
    assert [each["before"] for each in incident["changes"]] == [pytest.approx(50, rel=0.01)]
    assert "🔴 +30%" in report() and incidents("--date", night(13)) == before
    measured(noisy((50, 3)), 17, **new)
    assert [each["state"] for each in incidents()] == ["recovered"] and mark() == "🟢"


def test_an_incident_whose_case_is_gone_is_closed_and_said_once():
    for number, value in enumerate(noisy((100, 10), (130, 4))):
        store_night(night(number), sha(number), {"net": value, "other": 5})
    for number in range(14, 28):
        store_night(night(number), sha(number), {"other": 5})
    assert [(each["state"], each["closed_because"]) for each in incidents()] == [("dismissed", "unmeasured")]
    assert sum("No longer measured: net" in report("--date", night(n)) for n in range(14, 28)) == 1
    assert mark() == "🟢"


@pytest.mark.parametrize("is_analysed_meanwhile", [False, True])
def test_a_case_keeps_its_level_however_long_it_was_away(is_analysed_meanwhile):
    imported(noisy((100, 15)), case="away")
    imported(noisy((5, 145)), case="steady")
    if is_analysed_meanwhile:
        incidents()
    imported(noisy((150, 3)), 145, "away")
    assert [(each["state"], percent(each)) for each in regressions()] == [("open", pytest.approx(50, abs=1))]
    assert "🔴 +" in report()


def test_an_open_incident_keeps_its_baseline_however_old_it_is():
    imported(noisy((100, 10), (130, 10), (170, 126), noise=0.0001))
    assert "🔴 +70%" in report()


@pytest.mark.parametrize(("levels", "is_said"), [((12, 13), True), ((0.5, 0.6), True), ((12, 14), False)])
def test_a_step_of_one_tick_says_so(levels, is_said):
    imported([levels[0]] * 14 + [levels[1]] * 6)
    assert ("one step of the figures' resolution" in report()) == is_said


def test_a_weekly_case_is_not_gone_between_its_runs():
    weekly = (f"{night(7 * n)},{sha(7 * n)},net,{v}" for n, v in enumerate(noisy((100, 9), (130, 3))))
    import_rows([*weekly, *(f"{night(n)},{sha(n)},daily,5" for n in range(90))])
    assert [each["state"] for each in incidents()] == ["open"]


def test_an_accepted_failure_stays_accepted():
    imported([5, 5, "None", "None"])
    tracker("accept", "1", "--note", "Known")
    imported(["None"] * 100, 4)
    incidents()
    imported(["None"] * 60, 104)
    [incident] = incidents()
    assert incident["state"] == "accepted" and "for 162 nights" in incident["summary"]
    assert "newly failing" not in report() and mark() == "🟡"
    tracker("check", "--fail-on", "new_failure", "--fail-on", "failure")


@pytest.mark.parametrize("ahead", [date.today() + timedelta(365), night(10 + 365)])
def test_a_night_dated_a_year_ahead_is_set_aside(ahead, caplog):
    measured(noisy((100, 10)))
    store_night(ahead, sha("ahead"), {"net": 100})
    incidents()
    measured(noisy((150, 3)), 10)
    assert report().startswith(f"### 🟠 {night(12)}") and str(ahead) in caplog.text
    assert "incident 1 is open" in tracker("check", code=1).out
    tracker("accept", "1", "--note", "Meant")
    assert incidents()[0]["closed_on"] == str(night(12))
    assert "dated far ahead" in report("--date", ahead)


def test_the_gate_can_trip_when_nothing_was_compared():
    imported([90])
    assert "Nothing was compared" in tracker("check").err
    assert "net has too few nights" in tracker("check", "--fail-on", "no_baseline", code=1).out
    imported([90, 90], 1)
    assert "Nothing was compared" not in tracker("check", "--fail-on", "no_baseline").err


def test_a_measured_step_of_three_percent_is_suspected_on_its_first_night():
    for seed in range(5):
        measured(noisy((100, 8), (103, 1), seed=seed), case=f"net{seed}", testbed=Testbed(f"box{seed}"))
    assert [each["state"] for each in regressions()] == ["suspected"] * 5


def test_compare_and_history_give_the_comments_verdict():
    jumpy, calm = noisy((100, 31), noise=0.05), noisy((100, 30), (104, 1))
    imported([*jumpy[:29], 97, 104], case="jumpy")
    imported(calm, case="calm")
    assert [
        line.split()[0] for line in tracker("compare", sha(29), sha(30)).out.splitlines() if "worse" in line
    ] == ["calm"]
    assert "(worse)" in tracker("history", "calm").out and "(same)" in tracker("history", "jumpy").out
    assert [change["case"] for each in regressions() for change in each["changes"]] == ["calm"]


class Project(Repo):
    """Its one case reports the number in the file `level`."""

    def __init__(self):
        super().__init__("project")
        write(
            "project/suite.yaml",
            """
            name: net
            command: [cat, level]
            metrics: {latency: {unit: ms, better: lower, pattern: "([0-9.]+)"}}
            """,
        )
        write("tracker.yaml", "{repo: project, suites: project/suite.yaml, search_budget_s: 0}")
        self.nights = 0

    def measure(self, *flags):
        self.nights += 1
        return tracker("nightly", "--date", night(self.nights), *flags).out

    def grow(self, *levels):
        shas = []
        for level in levels:
            shas.append(self.commit(f"Night {self.nights}", {"level": str(level)}))
            self.measure()
        return shas


@pytest.mark.parametrize("how", ["force-push", slow("fast-forward")])
def test_a_shorter_history_hides_no_regression(how):
    project = Project()
    shas = project.grow(*[100] * 8)
    if how == "force-push":
        project.git("reset", "-q", "--hard", shas[2])
    else:
        project.git("checkout", "-q", "-b", "old", shas[1])
        project.commit("Old work")
        project.git("merge", "-q", "--no-ff", "-m", "Merge main", "main")
        project.git("checkout", "-q", "main")
        project.git("merge", "-q", "--ff-only", "old")
    [first] = project.grow(150)
    assert mark() == "🟡"
    project.grow(150)
    [incident] = incidents()
    assert (incident["state"], incident["good_commit"], incident["bad_commit"]) == ("open", shas[-1], first)
    # A commit that was once on the branch still is, and stands where it stood.
    project.measure("--ref", shas[5])
    assert exported()[-1]["tracked"] and [each["state"] for each in incidents()] == ["open"]


def test_a_reset_to_the_good_commit_is_a_recovery():
    project = Project()
    shas = project.grow(*[100] * 8, 150, 150)
    project.git("reset", "-q", "--hard", shas[7])
    project.measure()
    assert [each["state"] for each in incidents()] == ["recovered"]


@pytest.mark.slow
def test_an_older_commit_that_is_measured_late_takes_its_place_in_history():
    project = Project()
    project.grow(*[100] * 8)
    skipped = project.commit("Not measured that night", {"level": "150"})
    project.grow(150, 150)
    project.measure("--ref", skipped)
    assert [(each["id"], each["bad_commit"]) for each in incidents()] == [(1, skipped)]
    assert "Commit [" in report() or "Commit `" in report()


def test_an_unfinished_commit_of_a_merged_branch_is_not_tracked():
    project = Project()
    project.grow(*[100] * 4)
    project.git("checkout", "-q", "-b", "work")
    slow = project.commit("Unfinished", {"level": "300"})
    project.commit("Finished", {"level": "100"})
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge work", "work")
    project.git("branch", "-q", "-d", "work")
    project.measure()
    assert "has baselines of its own" in project.measure("--ref", slow)
    project.grow(100)
    assert incidents() == [] and mark() == "🟢"


@pytest.mark.parametrize(("slow", "nights", "needed"), [(150, 140, 1), (106, 6, 2)])
def test_a_fix_is_told_soon_however_long_the_regression_lasted(slow, nights, needed):
    imported(noisy((100, 10), (slow, nights), (100, needed)))
    assert [(each["kind"], each["state"]) for each in incidents()] == [("regression", "recovered")]
    imported(noisy((slow, 4)), 10 + nights + needed)
    assert mark("--date", night(10 + nights + needed)) != "🟢"
    assert [each["state"] for each in regressions()] == ["open"]


@pytest.mark.parametrize(("add", "nights"), [(measured, 2), (imported, 4)])
def test_a_large_step_in_a_short_series_opens_soon(add, nights):
    add(noisy((100, 3), (150, nights)))
    assert [each["state"] for each in incidents()] == ["open"]


@both_kinds
@pytest.mark.parametrize(
    ("accepted", "then", "start", "size"),
    [
        ((110, 1), [(200, 10)], 16, 82),
        ((130, 1), [(100, 3), (150, 10)], 19, 50),
        ((130, 6), [(100, 3), (130, 10)], 24, 30),
    ],
)
def test_an_acceptance_covers_no_later_step(add, accepted, then, start, size):
    add(noisy((100, 15), accepted))
    tracker("accept", "1", "--note", "Meant")
    add(noisy(*then, seed=1), 15 + accepted[1])
    assert [(each["state"], each["bad_commit"], percent(each)) for each in regressions()] == [
        ("open", sha(start), pytest.approx(size, abs=2))
    ]


def test_a_late_case_that_is_far_worse_does_not_join_an_accepted_incident():
    for number in range(15):
        store_night(night(number), sha(number), {"a": 100, "b": 100})
    store_night(night(15), sha(15), {"a": 105})
    tracker("accept", "1", "--note", "Meant")
    store_night(night(15), sha(15), {"b": 500})
    assert [percent(each) for each in regressions()] == [400]


def test_an_accepted_failure_that_has_recovered_covers_no_new_one():
    imported([5, 5, "None", "None"])
    tracker("accept", "1", "--note", "Known")
    imported([5, 5, 5, 5, "None"], 4)
    assert mark() == "🔴" and "newly failing" in report()


@pytest.mark.parametrize(
    ("stretches", "expected"),
    [
        ([(100, 15), (130, 6), (100, 3), (130, 8)], [("recovered", 15), ("open", 24)]),
        (
            [(100, 15), (130, 4), (100, 2), (130, 4), (100, 2), (130, 20)],
            [("recovered", 15), ("open", 21)],  # The second dip is like the first, and so ends nothing.
        ),
        ([(100, 15), (120, 1), (200, 12)], [("open", 15), ("open", 16)]),
        ([(100, 15), (130, 10), (70, 1)], [("recovered", 15)]),
        ([(100, 15), (50, 2), (80, 20)], []),
        ([(100, 1), (200, 12)], []),
    ],
)
def test_no_innocent_commit_is_named(stretches, expected):
    imported(noisy(*stretches))
    told = [(each["state"], each["bad_commit"]) for each in incidents() if each["kind"] == "regression"]
    assert told == [(state, sha(number)) for state, number in expected]
