// Load the data files, and answer questions about the branch and the night that the reader chose.

import { h } from "tracker/dom.js";
import { unique } from "tracker/lists.js";

// index.html names the data's folder on its root element.
const FOLDER = document.documentElement.dataset.folder;

window.trackerData = {};

/**
 * What all branches share, with the index of the one that is shown. It is set before any view is shown.
 * @type {Dashboard}
 */
export let dashboard;

/**
 * What was known on the night that is shown. No view but the comparison shows anything later.
 * @type {KnownNight}
 */
export let known;

/** @type {Map<string, Promise<unknown>>} */
const requestedFiles = new Map();

/** A file could not be loaded, usually because a newer build has replaced this one. */
export class MissingFileError extends Error {}

/**
 * Each file is a script that holds compressed JSON.
 * @param {string} name
 * @returns {Promise<unknown>}
 */
async function readFile(name) {
  await new Promise((resolve, reject) => {
    const onerror = () => {
      requestedFiles.delete(name);
      reject(new MissingFileError());
    };
    document.head.append(h("script", { src: `${FOLDER}/${name}.js`, onload: resolve, onerror }));
  });
  const bytes = Uint8Array.from(atob(trackerData[name]), (letter) => letter.charCodeAt(0));
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"))).json();
}

/**
 * Loads a file once. After a failure, the next call tries again.
 * @param {string} name
 * @param {Branch} [branch] Set for a file that each branch has.
 */
function loadData(name, branch) {
  const fullName = branch?.number ? `${branch.number}-${name}` : name;
  if (!requestedFiles.has(fullName)) requestedFiles.set(fullName, readFile(fullName));
  return requestedFiles.get(fullName);
}

/**
 * Undoes `gaps` of report/dashboard/columns.py.
 * @param {Gaps} gaps
 */
export function summed(gaps) {
  let sum = 0;
  return gaps.map((gap) => (sum += gap));
}

/** @param {number} branchNumber */
export async function loadDashboard(branchNumber) {
  const site = /** @type {SiteFile} */ (await loadData("site"));
  const branches = site.branches.map((each, number) => ({ ...each, number }));
  const branch = branches[branchNumber];
  const index = /** @type {IndexFile} */ (await loadData("index", branch));
  const commits = site.commits.map((commit, number) => ({ ...commit, number, lastStop: 0 }));
  for (const [number, stop] of site.stops.entries()) commits[stop.commit].lastStop = number;
  // Tracks are numbered through all the cases, in the index's order.
  let track = 0;
  const cases = index.cases.map((benchCase, number) => ({
    ...benchCase,
    number,
    metrics: benchCase.metrics.map((metric) => ({ ...metric, track: track++ })),
  }));
  const stops = site.stops.map((stop, number) => ({
    night: stop.night,
    number,
    commit: commits[stop.commit],
    branch: branches[stop.branch],
  }));
  const testbeds = unique(cases.map((benchCase) => benchCase.testbed));
  return {
    ...site,
    ...index,
    branches,
    branch,
    cases: cases.toSorted((one, other) => one.rank - other.rank),
    casesByNumber: cases,
    tracks: cases.flatMap((benchCase) => benchCase.metrics),
    commits,
    commitsBySha: new Map(commits.map((commit) => [commit.sha, commit])),
    stops,
    line: stops.filter((stop) => isOnBranch(stop, branch)),
    testbeds,
    hasSeveralTestbeds: testbeds.length > 1,
  };
}

/** @param {Dashboard} chosen */
export function setDashboard(chosen) {
  dashboard = chosen;
}

/** @param {KnownNight} night */
export function setKnownNight(night) {
  known = night;
}

/**
 * Whether a stop is a branch's own, or one of the main branch's that it goes on from.
 * @param {Stop} stop
 * @param {Branch} branch
 */
export function isOnBranch(stop, branch) {
  return stop.branch.number === branch.number || (stop.branch.number === 0 && stop.number < branch.fork);
}

/**
 * @param {Dashboard} chosen
 * @param {number} number
 * @returns {Promise<KnownNight>}
 */
export async function loadNight(chosen, number) {
  const file = /** @type {NightFile} */ (await loadData(`night-${number}`, chosen.branch));
  const incidents = await Promise.all(file.incidents.map(([id, since]) => loadIncident(chosen, id, since)));
  const isLatest = number === chosen.nights.length - 1;
  return { ...file, incidents, number, night: chosen.nights[number], isLatest };
}

/**
 * @param {Dashboard} chosen
 * @param {number} id
 * @param {number | null} since The number of the night whose file has it, or null for the index.
 */
async function loadIncident(chosen, id, since) {
  const incidents =
    since === null
      ? chosen.incidents
      : /** @type {Incident[]} */ (await loadData(`incidents-${since}`, chosen.branch));
  const incident = incidents.find((each) => each.id === id);
  if (!incident) throw new MissingFileError();
  return incident;
}

/**
 * On a branch's latest night, all that the other branches have measured since is known too.
 * @param {number} stop
 */
export function isKnown(stop) {
  return known.isLatest || dashboard.stops[stop].night <= known.night;
}

/**
 * The number of the branch's last stop whose night is of a kind, or -1.
 * @param {(night: string) => boolean} isWanted
 */
function lastStopWhere(isWanted) {
  return dashboard.line.findLast((stop) => isWanted(stop.night))?.number ?? -1;
}

export function lastKnownStop() {
  return lastStopWhere((night) => night <= known.night);
}

/**
 * @param {Case} benchCase
 * @param {Branch} branch
 * @returns {Promise<CaseHistory>}
 */
async function loadOwnHistory(benchCase, branch) {
  if (!branch.cases.includes(benchCase.number)) {
    return { params: {}, tracks: benchCase.metrics.map(() => []), lapses: [], exclusions: [], changes: [] };
  }
  const file = /** @type {CaseFile} */ (await loadData(`case-${benchCase.number}`, branch));
  return { ...file, tracks: file.tracks.map(pointsOf) };
}

/**
 * A case's results up to the chosen night: the main branch's up to the fork, and then the branch's own.
 * @param {Case} benchCase
 * @param {Branch} branch
 * @returns {Promise<CaseHistory>}
 */
export async function loadCaseHistory(benchCase, branch = dashboard.branch) {
  const own = await loadOwnHistory(benchCase, branch);
  const main = branch.fork > 0 ? await loadOwnHistory(benchCase, dashboard.branches[0]) : null;
  /**
   * @template {{ stop: number }} Item
   * @param {Item[] | undefined} ofMain
   * @param {Item[]} ofOwn
   */
  const joined = (ofMain, ofOwn) =>
    [...(ofMain ?? []).filter((item) => item.stop < branch.fork), ...ofOwn].filter((item) =>
      isKnown(item.stop),
    );
  return {
    params: own.params,
    tracks: own.tracks.map((points, n) => joined(main?.tracks[n], points)),
    lapses: joined(main?.lapses, own.lapses),
    exclusions: joined(main?.exclusions, own.exclusions),
    changes: joined(main?.changes, own.changes),
  };
}

/** @param {Commit} commit */
export async function loadCommit(commit) {
  return /** @type {CommitFile} */ (await loadData(`commit-${commit.number}`));
}

export async function loadComparing() {
  return /** @type {ComparingFile} */ (await loadData("comparing"));
}

/** @param {number} night Its number. */
export async function loadLevels(night) {
  return /** @type {LevelsFile} */ (await loadData(`levels-${night}`, dashboard.branch));
}

/**
 * Loads a case's history, and every series of it that had points by the chosen night, the most important first.
 * @param {Case} benchCase
 * @param {Branch} branch
 * @returns {Promise<{ caseHistory: CaseHistory, allSeries: Series[] }>}
 */
export async function loadSeries(benchCase, branch = dashboard.branch) {
  const caseHistory = await loadCaseHistory(benchCase, branch);
  const allSeries = benchCase.metrics
    .map((metric, n) => ({ benchCase, branch, caseHistory, metric, points: caseHistory.tracks[n] }))
    .filter((series) => series.points.length > 0)
    .sort((one, other) => byImportance(one.metric, other.metric));
  return { caseHistory, allSeries };
}

/**
 * @param {MetricHistory} track
 * @returns {Point[]}
 */
function pointsOf(track) {
  return summed(track.stops).map((stop, n) => ({
    stop,
    isBreak: track.breaks.includes(n),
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
 * The last measured commit of a branch, or the one that stands for a tag.
 * @param {string} name
 */
export function namedCommit(name) {
  const tag = dashboard.tags.find((each) => each.name === name);
  if (tag) return dashboard.commitsBySha.get(tag.sha);
  return dashboard.stops.findLast((stop) => stop.branch.name === name)?.commit;
}

/**
 * The number of the branch's stop at a place, or else of its first from that night on, or else -1.
 * @param {Place} place
 */
export function stopAt(place) {
  const commit = findCommit(place.sha);
  const exact = dashboard.line.findLast((stop) => stop.night === place.night && stop.commit === commit);
  return (exact ?? dashboard.line.find((stop) => stop.night >= place.night))?.number ?? -1;
}

/** @param {{ status: Status }} result */
export function isFailure(result) {
  return !["ok", "skipped", "missing"].includes(result.status);
}

/** @param {Incident} incident */
export function isActive(incident) {
  return isProblem(incident) && (incident.state === "open" || incident.state === "suspected");
}

/**
 * It was closed because it never was, and not because its cases are no longer measured.
 * @param {Incident} incident
 */
export function isFalseAlarm(incident) {
  return incident.state === "dismissed" && incident.closed_because !== "unmeasured";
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
  if (recoveredOn) return lastStopWhere((night) => night < recoveredOn);
  if (closedOn) return lastStopWhere((night) => night <= closedOn);
  return lastKnownStop();
}

/** @param {Incident} incident */
export function isProblem({ kind }) {
  return kind === "regression" || kind === "failure";
}
