// The frame of the page: navigation, language, theme, and which view is shown.

import { caseView } from "tracker/case.js";
import { compareView } from "tracker/compare.js";
import { notices } from "tracker/controls.js";
import {
  dashboard,
  loadDashboard,
  loadNight,
  MissingFileError,
  setDashboard,
  setKnownNight,
} from "tracker/data.js";
import { fill, h, pageElement } from "tracker/dom.js";
import { incidentView } from "tracker/evidence.js";
import { gridFilters } from "tracker/grid.js";
import { incidentsView } from "tracker/incidents.js";
import { notFound } from "tracker/labels.js";
import { joined } from "tracker/lists.js";
import { netView } from "tracker/net.js";
import { findNight } from "tracker/night.js";
import { overviewView } from "tracker/overview.js";
import {
  address,
  currentAddressWith,
  currentRoute,
  onBranch,
  TESTBED_KEY,
  unknownValue,
  updateView,
  VIEW_UPDATED,
} from "tracker/routes.js";
import { language, say, setLanguage } from "tracker/words.js";

/** @type {Record<string, View>} */
const VIEWS = {
  overview: overviewView,
  case: caseView,
  incidents: incidentsView,
  incident: incidentView,
  net: netView,
  compare: compareView,
};

/** @type {Record<string, string>} */
const LANGUAGE_NAMES = { en: "English", zh: "中文" };
const DEFAULT_LANGUAGE = document.documentElement.lang;
const PREFERS_DARK = matchMedia("(prefers-color-scheme: dark)");

/**
 * How far each address was scrolled when the reader left it.
 * @type {Map<string, number>}
 */
const scrollPositions = new Map();
let chosenTheme = readPreference("theme");
let showCount = 0;

/** @param {"lang" | "theme"} name */
function readPreference(name) {
  try {
    return localStorage.getItem(`tracker.${name}`);
  } catch {
    return null; // A browser may refuse storage to a page that was opened as a file.
  }
}

/**
 * @param {"lang" | "theme"} name
 * @param {string} value
 */
function savePreference(name, value) {
  try {
    localStorage.setItem(`tracker.${name}`, value);
  } catch {
    // Without storage, the choice is not kept for the next visit.
  }
}

function currentTheme() {
  if (chosenTheme !== null) return chosenTheme;
  return PREFERS_DARK.matches ? "dark" : "light";
}

/** @param {URLSearchParams} query */
function chooseLanguage(query) {
  const ofBrowser = navigator.languages.map((tag) => tag.split("-")[0]);
  for (const candidate of [query.get("lang"), readPreference("lang"), ...ofBrowser]) {
    if (candidate && Object.hasOwn(dashboard.words, candidate)) return candidate;
  }
  return DEFAULT_LANGUAGE;
}

function languageButton() {
  const [other] = Object.keys(dashboard.words).filter((each) => each !== language);
  const onclick = () => {
    savePreference("lang", other);
    updateView({ lang: other });
  };
  return h("button", { id: "language", lang: other, onclick }, LANGUAGE_NAMES[other]);
}

function themeButton() {
  const other = currentTheme() === "dark" ? "light" : "dark";
  const onclick = () => {
    chosenTheme = other;
    savePreference("theme", other);
    show({ inPlace: true });
  };
  return h("button", { id: "theme", onclick }, say(other));
}

/**
 * @param {string} view
 * @param {boolean} isCurrent
 */
function navigationLink(view, isCurrent) {
  return h("a", { href: address(view), "aria-current": isCurrent && "page" }, say(view));
}

/** @param {string} view */
function pageHeader(view) {
  return [
    h("strong", null, dashboard.project || say("title")),
    h(
      "nav",
      null,
      navigationLink("overview", view === "overview" || view === "case"),
      navigationLink("incidents", view === "incidents" || view === "incident"),
      navigationLink("net", view === "net"),
      navigationLink("compare", view === "compare"),
    ),
    h("div", { class: "switches" }, languageButton(), themeButton()),
  ];
}

/**
 * Incidents are numbered across all branches, so an incident's number says which to show.
 * @param {Route} route
 */
function findBranch({ view, query }) {
  const { branches } = dashboard;
  const ofIncident =
    view === "incident" && branches.find((each) => each.incidents.includes(Number(query.get("id"))));
  return ofIncident || branches.find((each) => each.name === query.get("branch"));
}

/**
 * @param {Route} route
 * @param {() => boolean} isWanted Whether the reader is still at this address.
 */
async function contentOf({ view, query }, isWanted) {
  if (!Object.hasOwn(VIEWS, view)) return notFound(say("no_view"));
  try {
    const branch = findBranch({ view, query });
    // The main branch's green page must not pass for that of a branch which is not here.
    if (!branch && query.get("branch"))
      return notFound(say("no_branch", { name: query.get("branch") ?? "" }));
    const branchNumber = branch?.number ?? 0;
    const chosen = branchNumber === dashboard.branch.number ? dashboard : await loadDashboard(branchNumber);
    const { number, problem } = findNight(chosen.nights, query.get("night"));
    const night = await loadNight(chosen, number);
    if (!isWanted()) return null;
    setDashboard(chosen);
    setKnownNight(night);
    // The address names its night, so that a copy of it shows the same tomorrow.
    const pinned = {
      ...onBranch(chosen.branch),
      night: query.get("night") || (view !== "compare" && night.night),
    };
    history.replaceState({}, "", currentAddressWith(pinned));
    const problems = [
      problem,
      unknownValue(query, "lang", Object.keys(dashboard.words)),
      unknownValue(query, TESTBED_KEY, dashboard.testbeds),
    ];
    return [notices(problems), await VIEWS[view](query)];
  } catch (error) {
    if (!(error instanceof MissingFileError)) throw error;
    return [h("h1", null, say("gone")), h("button", { onclick: () => location.reload() }, say("reload"))];
  }
}

/**
 * Finds the control to focus after a view was drawn again. A disabled button gives way to its neighbour.
 * @param {string} id The id of the control that had the focus.
 * @returns {HTMLElement | null}
 */
function controlToFocus(id) {
  const control = document.getElementById(id);
  if (!control?.matches(":disabled")) return control;
  return control.parentElement?.querySelector(":enabled") ?? null;
}

/**
 * Where a view opens. An address that filters the grid opens at the grid, unless that is in sight anyway.
 * @param {Route} route
 */
function startOf({ view, query }) {
  const section = view === "overview" && gridFilters(query).length > 0 && document.getElementById("cases");
  // A notice at the top says that another night is shown than the address names, which must not be missed.
  if (!section || document.querySelector("main > .notice")) return 0;
  const isInSight =
    (section.querySelector(".grid") ?? section).getBoundingClientRect().top + scrollY < 0.7 * innerHeight;
  return isInSight ? 0 : section.getBoundingClientRect().top + scrollY;
}

/**
 * Shows the view that the address names.
 * @param {object} options
 * @param {boolean} [options.inPlace] Keep the scroll position and the focus.
 * @param {boolean} [options.isFirst] The page has just been opened, so leave the focus to the browser.
 * @param {number | undefined} [options.top] Where to scroll to, if the reader has been here before.
 */
async function show({ inPlace = false, isFirst = false, top }) {
  // A later call may finish first while this one waits for data. Only the latest may change the page.
  showCount += 1;
  const ownCount = showCount;
  const route = currentRoute();
  const main = pageElement("main");
  setLanguage(chooseLanguage(route.query));
  document.documentElement.dataset.theme = currentTheme();
  main.setAttribute("aria-busy", "true");
  const content = await contentOf(route, () => ownCount === showCount);
  if (ownCount !== showCount) return;

  const focusedId = document.activeElement?.id ?? "";
  const focusedTop = document.getElementById(focusedId)?.getBoundingClientRect().top;
  const scrollPosition = inPlace ? scrollY : top;
  fill(pageElement("header"), pageHeader(route.view));
  fill(main, content);
  document.title = joined([pageElement("main h1").textContent, dashboard.project], " · ");
  scrollTo(0, scrollPosition ?? startOf(route));
  const control = inPlace ? controlToFocus(focusedId) : null;
  // Another night has other incidents above the grid, and the control must stay under the reader's hand.
  if (control && focusedTop !== undefined) scrollBy(0, control.getBoundingClientRect().top - focusedTop);
  if (!isFirst) (control ?? main).focus({ preventScroll: true });
  await new Promise(requestAnimationFrame); // The charts are drawn in this frame, once they have a width.
  if (ownCount === showCount) main.setAttribute("aria-busy", "false");
}

/** @param {HashChangeEvent} event */
function onAddressChange({ oldURL, newURL }) {
  scrollPositions.set(oldURL, scrollY);
  // Each entry of the browser's history is given a state once it is shown, so only a new one has none.
  const isReturning = history.state !== null;
  show({ top: isReturning ? scrollPositions.get(newURL) : undefined });
  history.replaceState({}, "");
}

document.documentElement.dataset.theme = currentTheme();
setDashboard(await loadDashboard(0));
history.scrollRestoration = "manual";
history.replaceState({}, "");
addEventListener("hashchange", onAddressChange);
addEventListener(VIEW_UPDATED, () => show({ inPlace: true }));
PREFERS_DARK.addEventListener("change", () => show({ inPlace: true }));
show({ isFirst: true });
