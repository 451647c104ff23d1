// Choose the night to show, by the address or by the picker.

import { dashboard, known, latestNight } from "tracker/data.js";
import { h } from "tracker/dom.js";
import { updateView } from "tracker/routes.js";
import { say } from "tracker/words.js";

/** @param {string} text */
function isDate(text) {
  const time = Date.parse(text);
  // Date.parse takes 30 February for a day in March.
  return !Number.isNaN(time) && new Date(time).toISOString().slice(0, 10) === text;
}

/**
 * The number of the night to show, and what is wrong with the address if it names another.
 * @param {string | null} wanted
 * @returns {{ number: number, problem?: string }}
 */
export function findNight(wanted) {
  const { nights } = dashboard;
  const latest = nights.length - 1;
  if (!wanted) return { number: latest };
  if (!isDate(wanted)) return { number: latest, problem: say("bad_night", { night: wanted }) };
  const number = nights.findLastIndex((night) => night <= wanted);
  if (number < 0) return { number: 0, problem: say("before_first", { night: wanted, first: nights[0] }) };
  if (nights[number] === wanted) return { number };
  const values = { night: wanted, shown: nights[number] };
  return { number, problem: number === latest ? say("after_latest", values) : say("no_run", values) };
}

/**
 * The address leaves the latest night out, so that it stays the latest tomorrow.
 * @param {string | undefined} night Without one, the latest is shown.
 */
export function chooseNight(night) {
  updateView({ night: night !== latestNight() && night });
}

function dateField() {
  const limits = { min: dashboard.nights[0], max: latestNight() };
  const field = h("input", { id: "night", type: "date", value: known.night, ...limits });
  let chosen = known.night;
  let isTyping = false;
  const choose = () => {
    if (field.value === chosen) return;
    chosen = field.value;
    chooseNight(chosen);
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

export function nightPicker() {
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
    h("label", { for: "night" }, say("night")),
    step("previous_night", "←", dashboard.nights[known.number - 1]),
    dateField(),
    step("next_night", "→", dashboard.nights[known.number + 1]),
    !known.isLatest && [
      h("button", { id: "to_latest", onclick: () => chooseNight(undefined) }, say("to_latest")),
      h("span", null, say("as_known")),
    ],
  );
}
