// Choose the branch, the testbed and the night to show, by the address or by the picker.

import { dropdown } from "tracker/controls.js";
import { dashboard, known, latestNight, namedCommit } from "tracker/data.js";
import { h } from "tracker/dom.js";
import { address, currentRoute, onBranch, TESTBED_KEY, updateView } from "tracker/routes.js";
import { language, say, term } from "tracker/words.js";

/** @param {string} text */
export function isDate(text) {
  const time = Date.parse(text);
  // Date.parse takes 30 February for a day in March.
  return !Number.isNaN(time) && new Date(time).toISOString().slice(0, 10) === text;
}

/**
 * The number of the night to show, and what is wrong with the address if it names another.
 * @param {string[]} nights
 * @param {string | null} wanted
 * @returns {{ number: number, problem?: string }}
 */
export function findNight(nights, wanted) {
  const latest = nights.length - 1;
  if (!wanted) return { number: latest };
  if (!isDate(wanted)) return { number: latest, problem: say("bad_night", { night: wanted }) };
  const number = nights.findLastIndex((night) => night <= wanted);
  if (number < 0) return { number: 0, problem: say("before_first", { night: wanted, first: nights[0] }) };
  if (nights[number] === wanted) return { number };
  const values = { night: wanted, shown: nights[number] };
  return { number, problem: number === latest ? say("after_latest", values) : say("no_run", values) };
}

/** @param {string | undefined} night Without one, the latest is shown. */
export function chooseNight(night) {
  updateView({ night });
}

/**
 * @param {string} id
 * @param {string} night
 * @param {(night: string) => void} onChoose
 */
export function dateField(id, night, onChoose) {
  const limits = { min: dashboard.nights[0], max: latestNight() };
  const field = h("input", { id, type: "date", value: night, ...limits });
  let chosen = night;
  let isTyping = false;
  const choose = () => {
    if (field.value === chosen) return;
    chosen = field.value;
    onChoose(chosen);
  };
  // A browser reports a change after every digit, so a typed date counts only once it is finished.
  field.addEventListener("keydown", (event) => {
    isTyping = true;
    if (event.key === "Enter") choose();
  });
  field.addEventListener("pointerdown", () => {
    isTyping = false;
  });
  field.addEventListener("change", () => isTyping || choose());
  field.addEventListener("blur", choose);
  return field;
}

/** Each branch has the mark of its latest night. A tag leads to the night on which it was measured. */
function branchChoice() {
  const { branches, tags, stops } = dashboard;
  if (branches.length + tags.length < 2) return null;
  const choices = [
    ...branches.map(({ name, verdicts }) => ({ value: name, label: `${verdicts[language][0]} ${name}` })),
    ...tags.map(({ name }) => ({ value: name, label: say("tag", { name }) })),
  ];
  return dropdown("branch", say("branch"), choices, dashboard.branch.name, (name) => {
    const branch = branches.find((each) => each.name === name);
    const tagged = stops[namedCommit(name)?.lastStop ?? 0];
    const values = branch ? onBranch(branch) : { ...onBranch(tagged.branch), night: tagged.night };
    // An incident belongs to one branch, so another has only its overview to show.
    if (currentRoute().view === "incident") location.hash = address("overview", values);
    else updateView({ ...values, with: null });
  });
}

export function testbedChoice() {
  if (!dashboard.hasSeveralTestbeds) return null;
  const choices = [
    { value: "", label: say("all") },
    ...dashboard.testbeds.map((value) => ({ value, label: value })),
  ];
  const chosen = currentRoute().query.get(TESTBED_KEY);
  return dropdown(TESTBED_KEY, term("axis", "testbed"), choices, chosen, (value) =>
    updateView({ [TESTBED_KEY]: value }),
  );
}

/** The picker of a view of one case or incident. It is left out where there is nothing to tell. */
export function pickerIfNeeded() {
  return (!known.isLatest || dashboard.branches.length > 1) && nightPicker(false);
}

export function nightPicker(withTestbeds = true) {
  /**
   * @param {"previous_night" | "next_night"} id
   * @param {string} sign
   * @param {string | undefined} night
   */
  const step = (id, sign, night) =>
    h("button", { id, "aria-label": say(id), disabled: !night, onclick: () => chooseNight(night) }, sign);
  return h(
    "div",
    { class: known.isLatest ? "picker" : "picker past" },
    branchChoice(),
    withTestbeds && testbedChoice(),
    h(
      "div",
      { class: "stepper" },
      h("label", { for: "night" }, say("night")),
      step("previous_night", "←", dashboard.nights[known.number - 1]),
      dateField("night", known.night, chooseNight),
      step("next_night", "→", dashboard.nights[known.number + 1]),
    ),
    !known.isLatest && [
      h("button", { id: "to_latest", onclick: () => chooseNight(undefined) }, say("to_latest")),
      h("span", null, say("as_known")),
    ],
  );
}
