// The frame of the page: navigation, language, theme, and which view is shown.

const LANGUAGE_NAMES = { en: "English", zh: "中文" };
const DARK = matchMedia("(prefers-color-scheme: dark)");
let firstLanguage;
let chosenTheme = remembered("theme");
let latestShow = 0;
const scrolled = new Map(); // by address, for the way back

function remembered(key, value) {
  try {
    return value ? localStorage.setItem(`tracker.${key}`, value) : localStorage.getItem(`tracker.${key}`);
  } catch {
    return null; // a browser may keep nothing for a file
  }
}

function theme() {
  return chosenTheme ?? (DARK.matches ? "dark" : "light");
}

function header(view) {
  const link = (name, ...also) => h("a", { href: address(name), "aria-current": [name, ...also].includes(view) && "page" }, say(name));
  const other = Object.keys(site.words).find((each) => each !== language);
  const opposite = theme() === "dark" ? "light" : "dark";
  const switchLanguage = () => {
    remembered("lang", other);
    amend({ lang: other });
  };
  const switchTheme = () => {
    remembered("theme", (chosenTheme = opposite));
    show({ inPlace: true });
  };
  return [
    h("strong", null, site.project || say("title")),
    h("nav", null, link("overview", "case"), link("incidents", "incident"), link("compare")),
    h("div", { class: "switches" },
      h("button", { id: "language", lang: other, onclick: switchLanguage }, LANGUAGE_NAMES[other]),
      h("button", { id: "theme", onclick: switchTheme }, say(opposite))),
  ];
}

function notFound(text) {
  return [h("h1", null, say("not_found")), h("p", null, text), h("p", null, h("a", { href: address("overview") }, say("overview")))];
}

async function contentOf({ view, query }) {
  const views = new Map(Object.entries({ overview, case: caseView, incidents: incidentList, incident: incidentView, compare: compareView }));
  try {
    return views.has(view) ? await views.get(view)(query) : notFound(say("no_view"));
  } catch (error) {
    if (!(error instanceof Gone)) throw error;
    return [h("h1", null, say("gone")), h("button", { onclick: () => location.reload() }, say("reload"))];
  }
}

async function show({ inPlace, isFirst, top = 0 } = {}) {
  const turn = ++latestShow;
  const place = route();
  const main = document.querySelector("main");
  language = [place.query.get("lang"), remembered("lang"), firstLanguage].find((each) => Object.hasOwn(site.words, each));
  document.documentElement.lang = language;
  document.documentElement.dataset.theme = theme();
  main.setAttribute("aria-busy", "true");
  const content = await contentOf(place);
  if (turn !== latestShow) return;
  const [focused, y] = [document.activeElement.id, inPlace ? scrollY : top];
  dropCharts();
  fill(document.querySelector("header"), header(place.view));
  fill(main, content);
  document.title = between([main.querySelector("h1").textContent, site.project], " · ").join("");
  scrollTo(0, y);
  const same = inPlace && document.getElementById(focused);
  if (!isFirst) ((same?.disabled ? same.parentElement.querySelector(":enabled") : same) || main).focus({ preventScroll: true });
  await drawCharts();
  if (turn === latestShow) main.setAttribute("aria-busy", "false");
}

addEventListener("DOMContentLoaded", async () => {
  firstLanguage = language;
  document.documentElement.dataset.theme = theme();
  await loadIndex();
  history.scrollRestoration = "manual";
  history.replaceState({}, "");
  // An entry of the history that has a state has been seen before.
  addEventListener("hashchange", ({ oldURL, newURL }) => {
    scrolled.set(oldURL, scrollY);
    show({ top: history.state ? scrolled.get(newURL) : 0 });
    history.replaceState({}, "");
  });
  DARK.addEventListener("change", () => show({ inPlace: true }));
  show({ isFirst: true });
});
