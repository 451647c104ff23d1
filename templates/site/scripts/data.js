// Load the data files, and answer questions about the index.

// index.html names the data's folder and the charting library on this script's own element.
const PATHS = /** @type {{ folder: string, charts: string }} */ ({ ...document.currentScript?.dataset });

window.trackerData = {};

/**
 * `loadIndex` sets this before any view is shown.
 * @type {Dashboard}
 */
let dashboard;

/** @type {Map<string, Promise<unknown>>} */
const requestedScripts = new Map();

/** A file could not be loaded, usually because a newer build has replaced this one. */
class MissingFileError extends Error {}

/**
 * Loads a script once. After a failure, the next call tries again.
 * @param {string} src
 */
function loadScript(src) {
  let request = requestedScripts.get(src);
  if (!request) {
    request = new Promise((resolve, reject) => {
      const onerror = () => {
        requestedScripts.delete(src);
        reject(new MissingFileError());
      };
      document.head.append(h("script", { src, onload: resolve, onerror }));
    });
    requestedScripts.set(src, request);
  }
  return request;
}

/** @param {string} name */
async function loadData(name) {
  await loadScript(`${PATHS.folder}/${name}.js`);
  return trackerData[name];
}

async function loadIndex() {
  const index = /** @type {IndexFile} */ (await loadData("index"));
  const commits = index.commits.map((commit, number) => ({ ...commit, number, lastStop: 0 }));
  for (const [number, stop] of index.stops.entries()) commits[stop.commit].lastStop = number;
  const stops = index.stops.map((stop) => ({ ...stop, commit: commits[stop.commit] }));
  dashboard = {
    ...index,
    cases: index.cases.map((benchCase, number) => ({ ...benchCase, number })),
    commits,
    commitsBySha: new Map(commits.map((commit) => [commit.sha, commit])),
    stops,
    tracked: stops.filter((stop) => !stop.branch),
    hasSeveralTestbeds: unique(index.cases.map((benchCase) => benchCase.testbed)).length > 1,
  };
}

/** @param {Case} benchCase */
async function loadCaseHistory(benchCase) {
  return /** @type {CaseHistory} */ (await loadData(`case-${benchCase.number}`));
}

/** @param {Commit} commit */
async function loadCommit(commit) {
  return /** @type {CommitFile} */ (await loadData(`commit-${commit.number}`));
}

/**
 * Loads a case's history, and every series of it that has points, the most important first.
 * @param {Case} benchCase
 * @returns {Promise<{ caseHistory: CaseHistory, allSeries: Series[] }>}
 */
async function loadSeries(benchCase) {
  const caseHistory = await loadCaseHistory(benchCase);
  const allSeries = benchCase.metrics
    .map((metric, n) => {
      const track = caseHistory.tracks[n];
      return { benchCase, caseHistory, metric, points: pointsOf(track), breaks: track.breaks };
    })
    .filter((series) => series.points.length > 0)
    .sort((one, other) => byImportance(one.metric, other.metric));
  return { caseHistory, allSeries };
}

/**
 * @param {MetricHistory} track
 * @returns {Point[]}
 */
function pointsOf(track) {
  return track.stops.map((stop, n) => ({
    stop,
    value: track.values[n],
    baseline: track.baselines[n],
    bandWidth: track.widths[n],
    direction: directionOf(track.verdicts.charAt(n)),
  }));
}

/**
 * @param {string} mark One of the letters that analysis/grid.py writes, or empty.
 * @returns {Direction}
 */
function directionOf(mark) {
  if (/[123]/.test(mark)) return "worse";
  if (/[abc]/.test(mark)) return "better";
  return "";
}

function latestNight() {
  return dashboard.nights[dashboard.nights.length - 1];
}

/**
 * @param {string} name The case's present name, or an earlier one.
 * @param {string | null} testbed Without it, any testbed will do.
 */
function findCase(name, testbed) {
  const presentName = new Map(dashboard.aliases).get(name) ?? name;
  return dashboard.cases.find((each) => each.name === presentName && (!testbed || each.testbed === testbed));
}

/**
 * An imported commit may be named by any label, such as "nightly-20".
 * @param {string} sha
 */
function isGitSha(sha) {
  return /^[0-9a-f]{7,}$/.test(sha);
}

/**
 * Either the given SHA or the stored one may be abbreviated.
 * @param {string} sha
 */
function findCommit(sha) {
  const exact = dashboard.commitsBySha.get(sha);
  if (exact || !isGitSha(sha)) return exact;
  return dashboard.commits.find(
    (commit) => isGitSha(commit.sha) && (commit.sha.startsWith(sha) || sha.startsWith(commit.sha)),
  );
}

/**
 * The number of the stop at a place, or else of the first stop from its night on. It is -1 if there is none.
 * @param {Place} place
 */
function stopAt(place) {
  const commit = findCommit(place.sha);
  const exact = dashboard.tracked.findIndex((stop) => stop.night === place.night && stop.commit === commit);
  return exact >= 0 ? exact : dashboard.tracked.findIndex((stop) => stop.night >= place.night);
}

/** @param {UnusableResult} result */
function isFailure(result) {
  return !["ok", "skipped", "missing"].includes(result.status);
}

/** @param {Incident} incident */
function isActive(incident) {
  return incident.kind !== "improvement" && (incident.state === "open" || incident.state === "suspected");
}

/** @param {Case} benchCase */
function incidentsOf(benchCase) {
  return dashboard.incidents
    .filter((incident) => incident.testbed === benchCase.testbed)
    .filter((incident) => incident.changes.some((change) => change.case === benchCase.name));
}

/**
 * Orders metrics as the report does, except that memory, which seldom moves, follows the other main ones.
 * @param {Metric} one
 * @param {Metric} other
 */
function byImportance(one, other) {
  if (one.secondary !== other.secondary) return one.secondary ? 1 : -1;
  if ((one.name === "memory") !== (other.name === "memory")) return one.name === "memory" ? 1 : -1;
  return one.rank - other.rank;
}

/**
 * The size of a change as a share of the level before it. A failure has no figures, and its size is 0.
 * @param {{ before: number | null, after: number | null }} change
 */
function relativeSize({ before, after }) {
  if (before === null || after === null) return 0;
  return Math.abs((after - before) / (before || after || 1));
}

/**
 * Drops the repeats and keeps the order.
 * @template Item
 * @param {Item[]} items
 */
function unique(items) {
  return [...new Set(items)];
}

/**
 * Joins names into one key for a Map or a Set.
 * @param {string[]} names
 */
function keyOf(...names) {
  return names.join("\n");
}
