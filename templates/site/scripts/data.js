// Load the data files, and answer questions about the index and the night that the reader chose.

import { h } from "tracker/dom.js";
import { unique } from "tracker/lists.js";

// index.html names the data's folder and the charting library on its root element.
export const PATHS = /** @type {{ folder: string, charts: string }} */ ({
  ...document.documentElement.dataset,
});

window.trackerData = {};

/**
 * `loadIndex` sets this before any view is shown.
 * @type {Dashboard}
 */
export let dashboard;

/**
 * What was known on the night that is shown. No view but the comparison shows anything later.
 * @type {KnownNight}
 */
export let known;

/** @type {Map<string, Promise<unknown>>} */
const requestedScripts = new Map();

/** A file could not be loaded, usually because a newer build has replaced this one. */
export class MissingFileError extends Error {}

/**
 * Loads a script once. After a failure, the next call tries again.
 * @param {string} src
 */
export function loadScript(src) {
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

export async function loadIndex() {
  const index = /** @type {IndexFile} */ (await loadData("index"));
  const commits = index.commits.map((commit, number) => ({ ...commit, number, lastStop: 0 }));
  for (const [number, stop] of index.stops.entries()) commits[stop.commit].lastStop = number;
  const stops = index.stops.map((stop) => ({ ...stop, commit: commits[stop.commit] }));
  // Tracks are numbered through all the cases, in the index's order.
  let track = 0;
  const cases = index.cases.map((benchCase, number) => ({
    ...benchCase,
    number,
    metrics: benchCase.metrics.map((metric) => ({ ...metric, track: track++ })),
  }));
  dashboard = {
    ...index,
    cases: cases.toSorted((one, other) => one.rank - other.rank),
    tracks: cases.flatMap((benchCase) => benchCase.metrics),
    commits,
    commitsBySha: new Map(commits.map((commit) => [commit.sha, commit])),
    stops,
    tracked: stops.filter((stop) => !stop.branch),
    hasSeveralTestbeds: unique(index.cases.map((benchCase) => benchCase.testbed)).length > 1,
  };
}

/**
 * @param {number} number
 * @returns {Promise<KnownNight>}
 */
export async function loadNight(number) {
  const file = /** @type {NightFile} */ (await loadData(`night-${number}`));
  const incidents = await Promise.all(file.incidents.map(([id, since]) => loadIncident(id, since)));
  const isLatest = number === dashboard.nights.length - 1;
  return { ...file, incidents, number, night: dashboard.nights[number], isLatest };
}

/**
 * @param {number} id
 * @param {number | null} since The number of the night whose file has it, or null for the index.
 */
async function loadIncident(id, since) {
  const incidents =
    since === null ? dashboard.incidents : /** @type {Incident[]} */ (await loadData(`incidents-${since}`));
  const incident = incidents.find((each) => each.id === id);
  if (!incident) throw new MissingFileError();
  return incident;
}

/** @param {KnownNight} night */
export function setKnownNight(night) {
  known = night;
}

/** @param {number} stop */
function isKnown(stop) {
  return dashboard.tracked[stop].night <= known.night;
}

export function lastKnownStop() {
  return dashboard.tracked.findLastIndex((stop) => stop.night <= known.night);
}

/**
 * Results after the chosen night are left out of `lapses` and `changes`.
 * @param {Case} benchCase
 * @returns {Promise<CaseHistory>}
 */
export async function loadCaseHistory(benchCase) {
  const whole = /** @type {CaseHistory} */ (await loadData(`case-${benchCase.number}`));
  const lapses = whole.lapses.filter((result) => isKnown(result.stop));
  return { ...whole, lapses, changes: whole.changes.filter((change) => isKnown(change.stop)) };
}

/** @param {Commit} commit */
export async function loadCommit(commit) {
  return /** @type {CommitFile} */ (await loadData(`commit-${commit.number}`));
}

export async function loadComparing() {
  return /** @type {ComparingFile} */ (await loadData("comparing"));
}

/**
 * Loads a case's history, and every series of it that had points by the chosen night, the most important first.
 * @param {Case} benchCase
 * @returns {Promise<{ caseHistory: CaseHistory, allSeries: Series[] }>}
 */
export async function loadSeries(benchCase) {
  const caseHistory = await loadCaseHistory(benchCase);
  const allSeries = benchCase.metrics
    .map((metric, n) => {
      const points = pointsOf(caseHistory.tracks[n]).filter((point) => isKnown(point.stop));
      return { benchCase, caseHistory, metric, points };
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
    era: track.breaks.filter((position) => position <= n).length,
    value: track.values[n],
    baseline: track.baselines[n],
    bandWidth: track.widths[n],
    direction: directionOf(track.verdicts.charAt(n)),
  }));
}

/**
 * @param {string} mark One of the letters that analysis/dashboard/cases.py writes, or empty.
 * @returns {Direction}
 */
export function directionOf(mark) {
  if (/[123]/.test(mark)) return "worse";
  if (/[abc]/.test(mark)) return "better";
  return "";
}

export function latestNight() {
  return dashboard.nights[dashboard.nights.length - 1];
}

/**
 * @param {string} name The case's present name, or an earlier one.
 * @param {string | null} testbed Without it, any testbed will do.
 */
export function findCase(name, testbed) {
  const presentName = new Map(dashboard.aliases).get(name) ?? name;
  return dashboard.cases.find((each) => each.name === presentName && (!testbed || each.testbed === testbed));
}

/**
 * An imported commit may be named by any label, such as "nightly-20".
 * @param {string} sha
 */
export function isGitSha(sha) {
  return /^[0-9a-f]{7,}$/.test(sha);
}

/**
 * The commits that a SHA may mean. It may be in upper case, and either it or the stored one may be abbreviated.
 * @param {string} text
 */
export function matchingCommits(text) {
  const sha = text.trim().toLowerCase();
  const exact = dashboard.commitsBySha.get(text.trim()) ?? dashboard.commitsBySha.get(sha);
  if (exact) return [exact];
  if (!/^[0-9a-f]{4,}$/.test(sha)) return [];
  return dashboard.commits.filter(
    (commit) => isGitSha(commit.sha) && (commit.sha.startsWith(sha) || sha.startsWith(commit.sha)),
  );
}

/** @param {string} sha */
export function findCommit(sha) {
  const commits = matchingCommits(sha);
  return commits.length === 1 ? commits[0] : undefined;
}

/**
 * The number of the stop at a place, or else of the first stop from its night on. It is -1 if there is none.
 * @param {Place} place
 */
export function stopAt(place) {
  const commit = findCommit(place.sha);
  const exact = dashboard.tracked.findIndex((stop) => stop.night === place.night && stop.commit === commit);
  return exact >= 0 ? exact : dashboard.tracked.findIndex((stop) => stop.night >= place.night);
}

/** @param {{ status: Status }} result */
export function isFailure(result) {
  return !["ok", "skipped", "missing"].includes(result.status);
}

/** @param {Incident} incident */
export function isActive(incident) {
  return incident.kind !== "improvement" && (incident.state === "open" || incident.state === "suspected");
}

/** @param {Case} benchCase */
export function incidentsOf(benchCase) {
  return known.incidents
    .filter((incident) => incident.testbed === benchCase.testbed)
    .filter((incident) => incident.changes.some((change) => change.case === benchCase.name));
}

/**
 * Orders metrics as the report does, except that memory, which seldom moves, follows the other main ones.
 * @param {Metric} one
 * @param {Metric} other
 */
export function byImportance(one, other) {
  if (one.secondary !== other.secondary) return one.secondary ? 1 : -1;
  if ((one.name === "memory") !== (other.name === "memory")) return one.name === "memory" ? 1 : -1;
  return one.rank - other.rank;
}

/**
 * The size of a change as a share of the level before it. A failure has no figures, and its size is 0.
 * @param {{ before: number | null, after: number | null }} change
 */
export function relativeSize({ before, after }) {
  if (before === null || after === null) return 0;
  return Math.abs((after - before) / (before || after || 1));
}

/**
 * A failure concerns every metric of its case.
 * @param {Change} change
 * @param {Metric} metric
 */
export function concernsMetric(change, metric) {
  return change.metric === null || change.metric === metric.name;
}

/**
 * The last stop at which a change still held, or -1 if it ended before the first stop.
 * @param {Incident} incident
 * @param {Change} change
 */
export function lastStopOf({ closed_on: closedOn }, { recovered_on: recoveredOn }) {
  if (recoveredOn) return dashboard.tracked.findLastIndex((stop) => stop.night < recoveredOn);
  if (closedOn) return dashboard.tracked.findLastIndex((stop) => stop.night <= closedOn);
  return lastKnownStop();
}
