// Load the data files, and answer questions about the index.

const FILES = { ...document.currentScript.dataset };
const loading = new Map();
window.trackerData = {};
let site; // the index

function loadScript(src) {
  if (!loading.has(src)) {
    const loaded = new Promise((resolve, reject) => {
      const onerror = () => {
        loading.delete(src);
        reject(new Gone());
      };
      document.head.append(h("script", { src, onload: resolve, onerror }));
    });
    loading.set(src, loaded);
  }
  return loading.get(src);
}

class Gone extends Error {}

async function load(name) {
  await loadScript(`${FILES.folder}/${name}.js`);
  return trackerData[name];
}

async function loadIndex() {
  site = await load("index");
  site.cases.forEach((row, number) => (row.number = number));
  site.commits.forEach((commit, number) => (commit.number = number));
  for (const stop of site.stops) {
    stop.commit = site.commits[stop.commit];
    stop.commit.stop = stop;
  }
  site.commitsBySha = new Map(site.commits.map((commit) => [commit.sha, commit]));
  site.tracked = site.stops.filter((stop) => !stop.branch);
  site.hasTestbeds = new Set(site.cases.map((row) => row.testbed)).size > 1;
}

function findCase(name, testbed) {
  const renamed = new Map(site.aliases).get(name) ?? name;
  return site.cases.find((row) => row.name === renamed && (!testbed || row.testbed === testbed));
}

// Either side may have only the first digits.
function findCommit(sha) {
  const alike = (commit) => [sha, commit.sha].every((each) => /^[0-9a-f]{7,}$/.test(each)) && (commit.sha.startsWith(sha) || sha.startsWith(commit.sha));
  return site.commitsBySha.get(sha) ?? site.commits.find(alike);
}

// The number of the stop at a place, or else of the first one after it.
function stopAt(place) {
  const commit = findCommit(place.sha);
  const exact = site.tracked.findIndex((stop) => stop.night === place.night && stop.commit === commit);
  return exact >= 0 ? exact : site.tracked.findIndex((stop) => stop.night >= place.night);
}

function isActive(incident) {
  return incident.kind !== "improvement" && ["open", "suspected"].includes(incident.state);
}

function incidentsOf(row) {
  return site.incidents.filter((each) => each.testbed === row.testbed && each.changes.some((change) => change.case === row.name));
}

// As the report's columns, but with memory, which seldom moves, after the other main ones.
function byImportance(one, other) {
  const place = (metric) => metric.rank + 1e3 * (metric.name === "memory") + 1e6 * metric.secondary;
  return place(one) - place(other);
}

// Of a mark as analysis/grid.py writes them.
function wayOf(mark = "") {
  return /[123]/.test(mark) ? "worse" : /[abc]/.test(mark) ? "better" : "";
}
